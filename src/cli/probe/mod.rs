//! `topseed probe`.

mod bot;
mod host;
mod report;

use self::report::ProbeReport;
use super::{Exit, flags};
use crate::base::error::{Result, bail};
use crate::config::{Config, Entrant, Place};
use crate::play::registry::Registry;

const BOT: &str = "the bot";
/// Enough to see every phase of a game, without waiting for a good player to lose.
const MOST_MOVES: u32 = 300;
/// For an engine that is given no limit.
const ENGINE_MOVE_TIME: &str = "10ms";

/// Try an external bot, a chess engine or a host, and say what it gets wrong
#[derive(clap::Args)]
#[command(after_help = r#"Example:
  topseed probe "exec:python3 bots/bot.py" --game connect4
  topseed probe uci:./engine,option.Hash=16 --clock 1+0.01
  topseed probe hosted:new.npz --host "python3 host.py""#)]
pub struct ProbeArgs {
    /// The bot, as exec:COMMAND, the engine, as uci:COMMAND, or a host's agent, as hosted:TEXT
    spec: String,
    /// The game to try it on [default for an engine: chess]
    #[arg(long, value_name = "SPEC")]
    game: Option<String>,
    /// The host to try
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["game", "clock"])]
    host: Option<String>,
    /// The time after which a hosted game has failed [default: 1m]
    #[arg(long, value_name = "TIME", requires = "host")]
    game_limit: Option<String>,
    /// Games to play, each twice [default: 4]
    #[arg(long, value_name = "N")]
    games: Option<String>,
    /// The seed of the deals [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<String>,
    /// The time that the bot is told to think
    #[arg(long, value_name = "TIME")]
    move_time: Option<String>,
    /// The time after which it forfeits [default: 10s, or --move-time plus 1s]
    #[arg(long, value_name = "TIME")]
    move_limit: Option<String>,
    /// Each seat's seconds for the game, plus those for each move, such as 1+0.01
    #[arg(long, value_name = "BASE+INCREMENT")]
    clock: Option<String>,
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
}

impl ProbeArgs {
    pub fn execute(self, registry: &Registry) -> Result<Exit> {
        let bot = Entrant::parse(&self.spec, Place::named(&self.spec))?;
        let flags = flags::ConfigFlags::default()
            .with("games", self.games)
            .with("seed", self.seed)
            .with("move_time", self.move_time.clone())
            .with("move_limit", self.move_limit);
        if self.host.is_some() {
            let flags = flags.with("host", self.host).with("game_limit", self.game_limit);
            return host::probe(&bot, &flags)?.show("The host", self.json);
        }
        if !bot.is_external() {
            bail!(
                "`{}` is not an external bot; write its command after exec:, as in \"exec:python3 bot.py\"",
                self.spec
            );
        }
        let Self { game, move_time, clock, .. } = self;
        let Some(game) = game.or_else(|| bot.is_engine().then(|| "chess".into())) else {
            bail!("name a game to try the bot on, as in --game connect4");
        };
        let needs_a_limit = bot.is_engine() && clock.is_none();
        let move_time = move_time.or_else(|| needs_a_limit.then(|| ENGINE_MOVE_TIME.into()));
        let rules = registry.rules(&game, &Place::named("--game"))?;
        let opponent = Entrant::named("the opponent", "random", Place::Unknown)?;
        let agents = [Entrant { name: BOT.into(), ..bot }, opponent]
            .into_iter()
            .take(rules.seats())
            .collect();
        let flags = flags.with("move_time", move_time).with("clock", clock);
        let mut config = flags.apply(Config {
            agents,
            // It then has one seat in each game, and the first in the first.
            gauntlet: (rules.seats() > 1).then(|| BOT.into()).into_iter().collect(),
            games: 4,
            max_moves: Some(MOST_MOVES),
            ..Config::default()
        })?;
        let arena = rules.arena(registry, &mut config)?;
        let mut findings = ProbeReport::default();
        findings.ok =
            findings.probe(arena.as_ref(), &config.schedule(rules.seats())?, config.seed).is_some();
        findings.show("The bot", self.json)
    }
}
