//! The projects that `init` can write.

use topseed_agents::starters;

const INSTALL_COMMAND: &str =
    r#"cargo install --locked --root ~/topseed --git "$TOPSEED_GIT" --rev "$TOPSEED_REV" topseed"#;
const INSTALL_PACKAGE: &str = r#"python3 -m venv ~/topseed
~/topseed/bin/pip install "topseed[gymnasium] @ git+$TOPSEED_GIT@$TOPSEED_REV#subdirectory=python""#;

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub enum Starter {
    /// A bot for a built-in game, in Python and in JavaScript
    #[default]
    Bot,
    /// A Python function that plays a Gymnasium environment
    Python,
    /// A contest bot, with a referee that plays the games
    Referee,
    /// A UCI chess engine
    Engine,
}

impl Starter {
    /// Each file with its text. The first is the one to run.
    pub fn files(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Bot => &[
                ("topseed.toml", include_str!("bot/topseed.toml")),
                ("bots/bot.py", starters::PYTHON),
                ("bots/bot.js", starters::JAVASCRIPT),
            ],
            Self::Python => &[
                ("rank.py", include_str!("python/rank.py")),
                ("agent.py", include_str!("python/agent.py")),
            ],
            Self::Referee => &[
                ("topseed.toml", include_str!("referee/topseed.toml")),
                ("referee.py", include_str!("referee/referee.py")),
                ("bots/bot.py", include_str!("referee/bot.py")),
            ],
            Self::Engine => &[("topseed.toml", include_str!("engine/topseed.toml"))],
        }
    }

    /// The workflow's commands that install topseed.
    pub fn install(self) -> &'static str {
        match self {
            Self::Python => INSTALL_PACKAGE,
            _ => INSTALL_COMMAND,
        }
    }

    /// The workflow's commands that compare the agent with the one in the folder `base`.
    pub fn check(self) -> String {
        let (build, base) = match self {
            Self::Python => return "python rank.py base/agent.py".into(),
            Self::Bot => ("", "exec:python3 base/bots/bot.py"),
            Self::Referee => ("", "exec:python3 base/bots/bot.py high"),
            Self::Engine => {
                ("make && make -C base # or however your engine is built\n", "uci:base/engine")
            }
        };
        format!(
            "{build}topseed check topseed.toml --candidate mine --baseline \"base={base}\" \\\n  --markdown \"$GITHUB_STEP_SUMMARY\""
        )
    }
}
