//! Keeping keys and passwords out of everything that is stored or shown.
//!
//! A secret is recognised by the name of its option or variable, by its place in a URL, by a known
//! prefix, or by matching such a variable's value. A program may print its own key, so the values
//! that a run uses are redacted from output too.

use std::ops::Range;
use std::sync::{LazyLock, Mutex};

use crate::base::threads::lock;

/// What stands in place of a secret.
pub const MASK: &str = "***";

/// A shorter value could be part of any text.
const SHORTEST_REMEMBERED: usize = 6;

/// How the keys of well-known services begin, and how long the rest of one is at least.
const KEY_PREFIXES: [&str; 14] = [
    "sk-",
    "sk_",
    "key-",
    "hf_",
    "gsk_",
    "xai-",
    "pplx-",
    "r8_",
    "AIza",
    "ghp_",
    "gho_",
    "github_pat_",
    "glpat-",
    "lip_",
];
const SHORTEST_KEY: usize = 20;

/// The keys in this program's environment, which a shell may have put anywhere in a command.
static INHERITED: LazyLock<Vec<String>> = LazyLock::new(|| {
    let variables = std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let keys = variables.filter(|(name, value)| is_secret_name(name) && is_like_a_key(value));
    keys.map(|(_, value)| value).collect()
});

static REMEMBERED: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Whether an option or a variable of this name holds a secret, as `--api-key` and `HF_TOKEN` do.
pub fn is_secret_name(name: &str) -> bool {
    const ANYWHERE: [&str; 5] = ["secret", "password", "passwd", "passphrase", "credential"];
    const ENDINGS: [&str; 5] = ["apikey", "accesskey", "authtoken", "accesstoken", "apitoken"];
    const LAST_WORDS: [&str; 11] = [
        "key",
        "keys",
        "token",
        "auth",
        "authorization",
        "bearer",
        "cookie",
        "dsn",
        "pat",
        "pwd",
        "pass",
    ];
    // As in `sort_key` and `eos_token`, which are settings: a change there is another agent.
    const HARMLESS_KINDS: [&str; 24] = [
        "action",
        "allow",
        "bos",
        "cache",
        "can",
        "end",
        "eos",
        "first",
        "hash",
        "mask",
        "max",
        "no",
        "obs",
        "observation",
        "pad",
        "per",
        "reward",
        "rng",
        "second",
        "sep",
        "sort",
        "start",
        "state",
        "stop",
    ];
    let words = words_of(name);
    let joined = words.concat();
    let mut backwards = words.iter().rev().filter(|word| word.parse::<u32>().is_err());
    match backwards.next().map(String::as_str) {
        // The shell's current folder.
        _ if name == "PWD" => false,
        None | Some("file" | "path" | "dir" | "env" | "name") => false,
        _ if ANYWHERE.iter().any(|word| joined.contains(word)) => true,
        _ if ENDINGS.iter().any(|word| joined.contains(word)) => true,
        Some(last) => {
            LAST_WORDS.contains(&last)
                && !backwards.next().is_some_and(|kind| HARMLESS_KINDS.contains(&kind.as_str()))
        }
    }
}

/// The words of `api-key`, `API_KEY` or `apiKey`, in lower case.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut was_lower = false;
    for letter in name.chars() {
        if was_lower && letter.is_uppercase() {
            spaced.push(' ');
        }
        was_lower = letter.is_lowercase();
        spaced.push(if letter.is_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(String::from).collect()
}

/// Text without the values of options that are named like secrets, or the credentials in URLs.
pub fn mask(text: &str) -> String {
    masked(text, secrets_in(text))
}

/// The same for the value of an option or a variable.
pub fn mask_value(name: &str, value: &str) -> String {
    masked(value, secrets_in_value(name, value))
}

/// The same for the words of a command.
pub fn mask_words(words: &[String]) -> Vec<String> {
    secrets_in_words(words).map(|(word, secrets)| masked(word, secrets)).collect()
}

/// Whether a secret in this command has been replaced by a mask.
pub fn is_masked(words: &[String]) -> bool {
    let is_mask = |word: &str, secret: &Range<usize>| word[secret.clone()] == *MASK;
    secrets_in_words(words).any(|(word, secrets)| secrets.iter().any(|at| is_mask(word, at)))
}

/// Notes the secrets in a command, for [`scrub`].
pub fn remember(words: &[String]) {
    let mut known = lock(&REMEMBERED);
    for (word, secrets) in secrets_in_words(words) {
        // A program may print a URL's password without its user.
        let values = secrets.into_iter().map(|secret| &word[secret]);
        for value in values.flat_map(|value| [value, value.rsplit(':').next().unwrap_or(value)]) {
            if value.len() >= SHORTEST_REMEMBERED && !known.iter().any(|other| other == value) {
                known.push(value.into());
            }
        }
    }
}

/// What a program printed, without the secrets that it was given.
pub fn scrub(text: &str) -> String {
    String::from_utf8_lossy(&scrub_bytes(text.as_bytes())).into_owned()
}

pub fn scrub_bytes(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for secret in lock(&REMEMBERED).iter() {
        let places: Vec<_> = memchr::memmem::find_iter(&bytes, secret).collect();
        for place in places.into_iter().rev() {
            bytes.splice(place..place + secret.len(), MASK.bytes());
        }
    }
    bytes
}

/// How many trailing bytes could be the start of a secret that continues in the next chunk.
pub fn unfinished(bytes: &[u8]) -> usize {
    let begun = |secret: &String| {
        (1..secret.len()).rev().find(|&length| bytes.ends_with(&secret.as_bytes()[..length]))
    };
    lock(&REMEMBERED).iter().filter_map(begun).max().unwrap_or(0)
}

fn masked(text: &str, mut secrets: Vec<Range<usize>>) -> String {
    secrets.sort_by_key(|secret| secret.start);
    let (mut result, mut done) = (String::new(), 0);
    for secret in secrets {
        if secret.start >= done {
            result = result + &text[done..secret.start] + MASK;
        }
        done = done.max(secret.end);
    }
    // With a prefix, the mask is known for one wherever it stands.
    let hide = |text: String, key: &String| text.replace(key, &format!("key-{MASK}"));
    INHERITED.iter().fold(result + &text[done..], hide)
}

fn secrets_in_words(words: &[String]) -> impl Iterator<Item = (&str, Vec<Range<usize>>)> {
    let before = [""].into_iter().chain(words.iter().map(String::as_str));
    before.zip(words).map(|(before, word)| {
        let follows_a_flag = is_flag(before) && !word.starts_with("--");
        let secrets = match word.split_once('=') {
            _ if follows_a_flag && is_secret_name(before) => secrets_in_value(before, word),
            Some((name, value))
                if name.chars().all(|c| c == ' ' || is_in_name(c))
                    && !name.contains(" -")
                    && is_secret_name(name) =>
            {
                let shift = |at: Range<usize>| at.start + name.len() + 1..at.end + name.len() + 1;
                secrets_in_value(name, value).into_iter().map(shift).collect()
            }
            _ => secrets_in(word),
        };
        (word.as_str(), secrets)
    })
}

fn secrets_in_value(name: &str, value: &str) -> Vec<Range<usize>> {
    match is_secret_name(name) && could_be_secret(value) {
        true => std::iter::once(0..value.len()).collect(),
        false => secrets_in(value),
    }
}

/// A small number, a switch, a placeholder and a shell's variable are settings.
fn could_be_secret(value: &str) -> bool {
    let is_small_number = value.len() < SHORTEST_REMEMBERED && value.parse::<f64>().is_ok();
    let is_placeholder = value.starts_with('{') && value.ends_with('}') && !value.contains(':');
    let is_variable = value
        .strip_prefix('$')
        .is_some_and(|name| name.chars().all(|c| c.is_ascii_uppercase() || "_{}".contains(c)));
    !(is_small_number || is_placeholder || is_variable || ["", "true", "false"].contains(&value))
}

/// Unlike the name of a model or a file, a key has a long run of letters and digits, and no dot.
fn is_like_a_key(text: &str) -> bool {
    let is_random = |run: &str| run.len() >= 12 && !run.chars().all(|c| c.is_ascii_lowercase());
    text.len() >= SHORTEST_KEY
        && !text.contains(['.', ' '])
        && !text.starts_with('/')
        && text.split(['-', '_']).any(is_random)
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "-_.".contains(letter)
}

fn is_flag(word: &str) -> bool {
    word.starts_with('-') && word.chars().all(is_in_name)
}

fn secrets_in(text: &str) -> Vec<Range<usize>> {
    let mut secrets: Vec<_> = credentials_in_urls(text).collect();
    let mut end = 0;
    while let Some(gap) = text[end..].find(is_in_name) {
        let start = end + gap;
        end = text[start..].find(|letter| !is_in_name(letter)).map_or(text.len(), |at| start + at);
        let name = &text[start..end];
        let key = KEY_PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix));
        if key == Some("") && text[end..].starts_with(MASK) {
            secrets.push(end..end + MASK.len());
        } else if let Some(key) = key.filter(|key| is_like_a_key(key)) {
            secrets.push(end - key.len()..end);
        } else if is_secret_name(name)
            && let Some(value) = value_after(name, &text[end..])
        {
            secrets.push(end + value.start..end + value.end);
            end += value.end;
        }
    }
    secrets
}

fn credentials_in_urls(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("://").filter_map(|(at, separator)| {
        let start = at + separator.len();
        let url = text[start..].split(|c: char| c.is_whitespace() || "\"'".contains(c)).next()?;
        let authority = url.split(['/', '?', '#']).next()?;
        // A password may hold any of those, where a host's name could only have a port.
        let has_password =
            authority.split_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err());
        Some(start..start + authority.rfind('@').or(url.rfind('@').filter(|_| has_password))?)
    })
}

/// The value's place in `rest`, which follows the name in `name=X`, `--name X` or `"name": "X"`.
fn value_after(name: &str, rest: &str) -> Option<Range<usize>> {
    let after_name = rest.strip_prefix('"').unwrap_or(rest).trim_start_matches(' ');
    let value = match after_name.strip_prefix(['=', ':']) {
        Some(value) => value.trim_start_matches(' '),
        // A space follows it in a line, and a comma in a list of words.
        None if is_flag(name) && rest.starts_with([' ', '"']) => {
            Some(after_name.trim_start_matches([',', ' ']))
                .filter(|next| !next.starts_with("--"))?
        }
        None => return None,
    };
    let schemes = ["Bearer ", "Basic ", "Token ", "token "];
    let value = schemes.iter().find_map(|scheme| value.strip_prefix(scheme)).unwrap_or(value);
    let (value, length) = match value.chars().next()? {
        quote @ ('"' | '\'') => (&value[1..], value[1..].find(quote).unwrap_or(value.len() - 1)),
        _ => (value, unquoted_length(value)),
    };
    let start = rest.len() - value.len();
    could_be_secret(&value[..length]).then_some(start..start + length)
}

/// A value ends with its word, or where the next option of a spec or a URL begins.
fn unquoted_length(value: &str) -> usize {
    let word = value.split(|c: char| c.is_whitespace() || "\"'`".contains(c)).next().unwrap_or("");
    let begins_an_option = |&(at, _): &(usize, &str)| {
        word[at + 1..].split_once('=').is_some_and(|(name, _)| name.chars().all(is_in_name))
    };
    word.match_indices([',', '&']).find(begins_an_option).map_or(word.len(), |(at, _)| at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_however_it_is_passed() {
        for line in [
            "bot --api-key SESAME --depth 3",
            "bot --apiKey=SESAME",
            "env HF_TOKEN=SESAME ./bot",
            "bot --db-password 'SESAME' -v",
            "llm:api_key=SESAME,depth=3",
            "bot https://SESAME@host/a?b=c",
            "bot 'https://host/a?access_token=SESAME&b=c'",
            "curl -H 'Authorization: Bearer SESAME'",
            r#"bot '{"client_secret": "SESAME"}'"#,
            "sh -c 'bot --token SESAME'",
        ] {
            let expected = line.replace("SESAME", MASK);
            assert_eq!(mask(line), expected);
            let [words, expected] = [line, &expected].map(|line| shell_words::split(line).unwrap());
            assert_eq!(mask_words(&words), expected);
            assert_eq!(mask_words(&expected), expected);
            assert!(is_masked(&expected) && !is_masked(&words), "{line}");
        }
    }

    #[test]
    fn a_key_with_no_name_is_known_by_its_prefix() {
        let key = "0aB".repeat(8);
        let words = ["bot", "-k", &format!("sk-ant-{key}"), &format!("hf_{key}")].map(String::from);
        let masked = mask_words(&words);
        assert_eq!(masked, ["bot", "-k", "sk-***", "hf_***"]);
        assert!(is_masked(&masked) && !is_masked(&words) && mask_words(&masked) == masked);
        let names = "bot sk-learn-random-forest-200-trees hf_checkpoint000120000000.bin";
        assert_eq!(mask(names), names);
    }

    #[test]
    fn a_password_in_a_url_may_hold_a_slash() {
        assert_eq!(mask("postgres://me:a/b@host/db"), "postgres://***@host/db");
        assert_eq!(mask("http://host:80/a@b"), "http://host:80/a@b");
    }

    #[test]
    fn settings_that_only_look_like_secrets_stay() {
        let line = "bot --max-tokens 100000 --sort-key score --key 3 --key-file a.pem --token --quick \
                    --eos-token END --api-key {key} --separator *** --monkey see http://host/a@b";
        assert_eq!(mask(line), line);
        let words = shell_words::split(line).unwrap();
        assert_eq!(mask_words(&words), words);
        assert!(!is_masked(&words));
    }

    #[test]
    fn a_remembered_secret_is_taken_out_of_any_text() {
        remember(&["--token".into(), "open-barley".into()]);
        assert_eq!(scrub("401 for open-barley."), "401 for ***.");
        assert_eq!(unfinished(b"401 for open-b"), 6);
    }

    proptest::proptest! {
        #[test]
        fn no_text_panics(text in r#"(key|--token|://|[ =:"',&@é*a])*"#) {
            mask_words(&[mask(&text), text]);
        }
    }
}
