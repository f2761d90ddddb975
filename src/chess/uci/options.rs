//! Validating UCI options. Engines silently ignore an invalid one, so each is checked first.

use topseed_games::suggest;

use crate::base::format::{clip, one_line};

/// An option as an engine lists it: `option name Hash type spin default 16 min 1 max 1024`.
pub struct EngineOption {
    name: String,
    /// The words from its type on.
    words: Vec<String>,
}

impl EngineOption {
    pub fn read(line: &str) -> Option<Self> {
        let words: Vec<_> = line.split_ascii_whitespace().collect();
        let words = words.strip_prefix(&["option", "name"])?;
        let (name, rest) = words.split_at(words.iter().position(|&word| word == "type")?);
        Some(Self { name: name.join(" "), words: rest.iter().map(|&word| word.into()).collect() })
    }

    fn after(&self, key: &str) -> Option<&str> {
        self.words.iter().skip_while(|&word| word != key).nth(1).map(String::as_str)
    }

    /// The value as the engine spells it, or what would do.
    fn spell(&self, value: &str) -> Result<String, String> {
        match self.after("type") {
            Some("spin") => {
                // UCI has only whole numbers, but engines that are tuned take fractions.
                let end = |key| self.after(key).and_then(|end| end.parse::<f64>().ok());
                let least = end("min").unwrap_or(i64::MIN as f64);
                let most = end("max").unwrap_or(i64::MAX as f64);
                let number = value.parse().ok().filter(|number| (least..=most).contains(number));
                let spelled = |number: f64| {
                    value.parse().map_or(number.to_string(), |whole: i64| whole.to_string())
                };
                number.map(spelled).ok_or_else(|| format!("a number from {least} to {most}"))
            }
            Some("check") => choose(value, &["true".into(), "false".into()]),
            Some("button") => choose(value, &["true".into()]),
            Some("combo") => {
                let choices = self.words.split(|word| word == "var").skip(1);
                choose(value, &choices.map(|words| words.join(" ")).collect::<Vec<_>>())
            }
            _ => Ok(value.into()),
        }
    }
}

fn choose(value: &str, choices: &[String]) -> Result<String, String> {
    let chosen = choices.iter().find(|choice| choice.eq_ignore_ascii_case(value));
    chosen.cloned().ok_or_else(|| format!("one of: {}", clip(&choices.join(", "), 200)))
}

/// The `setoption` line for a setting. Names have no case in UCI.
pub fn command(listed: &[EngineOption], name: &str, value: &str) -> Result<String, String> {
    let Some(option) = listed.iter().find(|option| option.name.eq_ignore_ascii_case(name)) else {
        let names: Vec<_> = listed.iter().map(|option| one_line(&option.name)).collect();
        let fix = if names.is_empty() { "remove it".into() } else { suggest(name, &names) };
        return Err(format!("it has no option `{name}`; {}", clip(&fix, 600)));
    };
    let value = option.spell(value).map_err(|expected| {
        format!("its option `{name}` can't be `{value}`; use {}", one_line(&expected))
    })?;
    Ok(match option.after("type") {
        Some("button") => format!("setoption name {}\n", option.name),
        _ => format!("setoption name {} value {value}\n", option.name),
    })
}

#[test]
fn a_setting_is_checked_and_spelled_as_the_engine_lists_it() {
    let listed = [
        "option name Skill Level type spin default 20 min 0 max 20",
        "option name Ponder type check default false",
        "option name Style type combo default Solid var Solid var Very Risky",
        "option name Clear Hash type button",
        "option name EvalFile type string default",
    ];
    let listed = listed.map(|line| EngineOption::read(line).unwrap());
    for (name, value, line) in [
        ("skill level", "3", "Skill Level value 3"),
        ("Skill Level", "2.50", "Skill Level value 2.5"),
        ("Ponder", "False", "Ponder value false"),
        ("Style", "very risky", "Style value Very Risky"),
        ("Clear Hash", "true", "Clear Hash"),
        ("EvalFile", "my net.bin", "EvalFile value my net.bin"),
    ] {
        assert_eq!(command(&listed, name, value), Ok(format!("setoption name {line}\n")));
    }
    for (name, value, fix) in [
        ("Skill Level", "21", "from 0 to 20"),
        ("Skill Level", "nan", "from 0 to 20"),
        ("Ponder", "1", "true, false"),
        ("Style", "Wild", "Solid, Very Risky"),
        ("Pondr", "true", "Ponder"),
    ] {
        assert!(command(&listed, name, value).unwrap_err().contains(fix), "{name}");
    }
}
