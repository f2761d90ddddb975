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
    /// An agent in Rust, in a Cargo project that depends on topseed
    Rust,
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
            Self::Rust => &[
                ("topseed.toml", include_str!("rust/topseed.toml")),
                ("Cargo.toml", include_str!("rust/Cargo.toml.in")),
                ("src/main.rs", include_str!("rust/main.rs")),
            ],
        }
    }

    /// The workflow's commands that install topseed.
    pub fn install(self) -> &'static str {
        match self {
            Self::Python => INSTALL_PACKAGE,
            Self::Rust => "cargo build --release --target-dir ~/topseed/target",
            _ => INSTALL_COMMAND,
        }
    }

    /// The workflow's commands that let later steps find what was installed.
    pub fn enable(self) -> &'static str {
        match self {
            Self::Rust => r#"echo "CARGO_TARGET_DIR=$HOME/topseed/target" >> "$GITHUB_ENV""#,
            _ => r#"echo ~/topseed/bin >> "$GITHUB_PATH""#,
        }
    }

    /// How topseed is run in this project.
    fn program(self) -> &'static str {
        if matches!(self, Self::Rust) { "cargo run --release --" } else { "topseed" }
    }

    /// The workflow's command that compares the agent with itself at the commit `$BASE`.
    pub fn check(self) -> String {
        // An engine on a clock may lose one game on time on a busy runner.
        let forfeits = if matches!(self, Self::Engine) { " --forfeits count" } else { "" };
        match self {
            Self::Python => r#"python rank.py "$BASE""#.into(),
            _ => format!(
                "{} check topseed.toml --candidate mine --baseline \"base=mine@$BASE\"{forfeits} \\\n  --out reports/check --markdown reports/verdict.md",
                self.program()
            ),
        }
    }

    pub fn ignored(self) -> &'static str {
        match self {
            Self::Rust => "/reports/\n/target/\n",
            Self::Engine => "/reports/\n/engine\n!/engine/\n",
            _ => "/reports/\n",
        }
    }
}
