//! `topseed watch`, and what it shares with `play`.

use std::time::{Duration, Instant};

use super::flags::{self, ConfigFlags};
use super::{Exit, output};
use crate::base::error::{Error, Result, bail};
use crate::config::{Entrant, Place};
use crate::model::AgentId;
use crate::play::commentary;
use crate::play::registry::{AnyGame, Registry};
use crate::tui::{self, ExitReason, LiveGame, LiveSetup, SPEEDS, TerminalView, WatchView};

/// Watch agents play a game in the terminal
///
/// It is the game that `run` plays with the same seed and deal. Without a terminal, it is printed
/// as plain text.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  topseed watch 2048 --agent expectimax --speed 16
  topseed watch connect4 --agent mcts --agent minimax")]
pub struct WatchArgs {
    /// An agent, one for each seat; fewer take the seats in turn [default: the last of the game's line-up]
    #[arg(long = "agent", value_name = "SPEC", allow_hyphen_values = true)]
    agents: Vec<String>,
    /// The seed, which decides every deal
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    game: GameFlags,
    /// A file of openings: a line of tokens each, or for chess EPD or PGN
    #[arg(long, value_name = "PATH")]
    book: Option<String>,
    /// Each seat's seconds for the game, plus those for each move, such as 10+0.1
    #[arg(long, value_name = "BASE+INCREMENT")]
    clock: Option<String>,
    /// Make the first N moves random [default: 0]
    #[arg(long, value_name = "N")]
    openings: Option<String>,
    /// End the game after N moves, at its score so far or as a draw
    #[arg(long, value_name = "N")]
    max_moves: Option<String>,
    /// Moves a second [default: 4, or 1 with several seats]
    #[arg(long, value_name = "N", value_parser = speed)]
    speed: Option<f64>,
}

#[derive(clap::Args)]
pub struct GameFlags {
    /// The game, as NAME[:key=value,...]
    pub game: String,
    /// The deal, as in a run's results.csv
    #[arg(long, value_name = "N", default_value_t = 0)]
    deal: u32,
    /// Tic-tac-toe's two marks, the first seat's first, such as 🐱🐶 or XO
    #[arg(long, value_name = "MARKS")]
    pub marks: Option<String>,
    /// The time that bots are told to think, and the budget of searches that name none
    #[arg(long, value_name = "TIME")]
    move_time: Option<String>,
    /// The time after which a bot forfeits [default: 10s, or --move-time plus 1s]
    #[arg(long, value_name = "TIME")]
    move_limit: Option<String>,
}

impl WatchArgs {
    pub fn execute(self, registry: &Registry) -> Result<Exit> {
        let rules = self.game.rules(registry)?;
        let agents = self.agents.iter().map(|spec| flags::agent("--agent", spec));
        let mut agents = agents.collect::<Result<Vec<_>>>()?;
        if agents.len() > rules.seats() {
            let seats = seats_in_words(&*rules);
            bail!("--agent: {} has {seats}; name an agent for each, and no more", rules.name());
        }
        if agents.is_empty() {
            agents.push(usual_agent(&*rules)?);
        }
        let seats = (0..rules.seats()).map(|seat| Some((seat % agents.len()) as AgentId)).collect();
        let flags = ConfigFlags::default()
            .with("seed", [self.seed.to_string()])
            .with("book", self.book)
            .with("clock", self.clock)
            .with("openings", self.openings)
            .with("max_moves", self.max_moves);
        let live = LiveGame::start(self.game.setup(registry, &*rules, flags, agents, seats)?)?;
        if !tui::is_available() {
            return print(live);
        }
        let mut watch = WatchView::live(live, self.speed, Instant::now());
        let exit = show(&mut watch)?;
        watch.check_rules()?;
        let record = watch.record();
        output::print(format!("{}\n{}", record.title, record.outcome())).map(|()| exit)
    }
}

impl GameFlags {
    pub fn rules(&self, registry: &Registry) -> Result<Box<dyn AnyGame>> {
        let rules = registry.rules(&self.game, &Place::Unknown)?;
        let Some(marks) = &self.marks else { return Ok(rules) };
        let spec = rules.spec(false);
        let separator = if spec.contains(':') { ',' } else { ':' };
        registry.rules(&format!("{spec}{separator}marks={marks}"), &Place::named("--marks"))
    }

    pub fn with_times(&self, flags: ConfigFlags) -> ConfigFlags {
        flags.with("move_time", self.move_time.clone()).with("move_limit", self.move_limit.clone())
    }

    pub fn setup(
        &self,
        registry: &Registry,
        rules: &dyn AnyGame,
        flags: ConfigFlags,
        agents: Vec<Entrant>,
        seats: Vec<Option<AgentId>>,
    ) -> Result<LiveSetup> {
        let mut config = self.with_times(flags).config(None)?;
        config.agents = agents;
        let arena = rules.arena(registry, &mut config)?;
        config.game = Some(rules.spec(false));
        Ok(LiveSetup { arena, config, deal: self.deal, seats })
    }
}

pub fn seats_in_words(rules: &dyn AnyGame) -> String {
    match rules.seats() {
        1 => "one seat".into(),
        2 => "two seats".into(),
        seats => format!("{seats} seats"),
    }
}

/// A line-up ends with a strong agent.
pub fn usual_agent(rules: &dyn AnyGame) -> Result<Entrant> {
    Entrant::parse(rules.lineup().last().map_or("mcts", String::as_str), Place::Unknown)
}

pub fn show(view: &mut dyn TerminalView) -> Result<Exit> {
    Ok(match tui::show(view, output::allows_colour())? {
        ExitReason::Quit => Exit::Done,
        ExitReason::Interrupted => Exit::Interrupted,
    })
}

fn print(mut live: LiveGame) -> Result<Exit> {
    while live.mover().is_some() {
        live.advance(Duration::from_secs(1));
    }
    live.check_rules()?;
    let record = &live.record;
    let start = live.setup.arena.clone().session();
    let moves =
        commentary::moves(start, record.tokens(), &record.names, record.openings, &live.notes);
    let heading = format!("{}: {}", record.title, commentary::players(&record.names));
    output::print_between(&heading, moves.map(|text| text.map_err(Error::new)), &record.outcome())?;
    Ok(Exit::Done)
}

fn speed(text: &str) -> Result<f64, String> {
    let speed = text.parse().ok().filter(|speed| SPEEDS.contains(speed));
    speed.ok_or_else(|| format!("use a number from {} to {}", SPEEDS.start(), SPEEDS.end()))
}
