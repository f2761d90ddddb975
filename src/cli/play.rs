//! `topseed play`. What is special to a built-in game is chosen here, so the views need not know it.

use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

use topseed_games::Rng;

use super::flags::{self, ConfigFlags};
use super::watch::{GameFlags, seats_in_words, show, usual_agent};
use super::{Exit, output};
use crate::base::error::{Result, bail};
use crate::base::shell::command_line;
use crate::config::Entrant;
use crate::jobs::publish::program;
use crate::model::AgentId;
use crate::play::registry::{AnyGame, Registry};
use crate::tui::{self, LiveGame, PlayView};

const TICTACTOE: &str = "tictactoe";
const TWENTY48: &str = "2048";
/// Each is one code point and two columns wide, which all terminals agree on.
const MARKS: &str = "🐱🐶🦊🐼🐸🐙🦄🐝🐢🐳🍎🍋🍇🍕🍩🌵🌻🍄🔥🌈🚀🎈🎸👻";
/// The hints' agent comes first in the config, and the opponent after it.
const ADVISER: AgentId = 0;

/// Play a game in the terminal, alone or against an agent
///
/// At the end it prints the seed and the deal, so that an agent can be given the same luck.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  topseed play 2048
  topseed play tictactoe:battle=true --marks 🐱🐶
  topseed play connect4 --agent 'exec:python3 bot.py' --second")]
pub struct PlayArgs {
    /// The agent in every other seat, or in a solo game the agent that gives hints [default: heuristic in tic-tac-toe, else mcts]
    #[arg(long, value_name = "SPEC", allow_hyphen_values = true)]
    agent: Option<String>,
    /// The agent that gives hints [default: the last of the game's line-up]
    #[arg(long, value_name = "SPEC", allow_hyphen_values = true)]
    hint: Option<String>,
    /// Take the second seat
    #[arg(long)]
    second: bool,
    /// Take this seat, counted from 1 [default: 1]
    #[arg(long, value_name = "N", conflicts_with = "second")]
    seat: Option<usize>,
    /// Two people at one keyboard, in the first two seats
    #[arg(long, conflicts_with_all = ["agent", "second", "seat"])]
    two_players: bool,
    /// The seed, which decides every deal [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    game: GameFlags,
}

impl PlayArgs {
    pub fn execute(mut self, registry: &Registry) -> Result<Exit> {
        let mut unseeded = Rng::new(RandomState::new().hash_one(()));
        let is_tictactoe = self.game.rules(registry)?.name() == TICTACTOE;
        if is_tictactoe && !self.game.game.contains("marks") {
            self.game.marks.get_or_insert_with(|| random_marks(&mut unseeded));
        }
        let rules = self.game.rules(registry)?;
        let seats = self.seats(&*rules)?;
        let mut agents = vec![self.adviser(&*rules)?];
        if seats.iter().any(Option::is_some) {
            let usual = if is_tictactoe { "heuristic" } else { "mcts" };
            agents.push(flags::agent("--agent", self.agent.as_deref().unwrap_or(usual))?);
        }
        let seed = self.seed.unwrap_or_else(|| unseeded.below(1_000_000) as u64);
        let flags = ConfigFlags::default().with("seed", [seed.to_string()]);
        let mut setup = self.game.setup(registry, &*rules, flags, agents, seats)?;
        if self.two_players && setup.arena.clone().session().has_secrets() {
            bail!(
                "{} has hidden information, which one screen can't keep from two people; leave out --two-players",
                rules.name()
            );
        }
        // The cap is for agents that would never stop.
        setup.config.max_moves = None;
        if !tui::is_available() {
            bail!(
                "`play` needs a terminal for its input and output; run it in one, or use `watch`, which can print a game as text"
            );
        }
        let milestone = (rules.name() == TWENTY48).then_some(TWENTY48);
        let mut play = PlayView::new(LiveGame::start(setup)?, ADVISER, milestone, Instant::now());
        let exit = show(&mut play)?;
        play.live.check_rules()?;
        output::print(farewell(&play.live, &self.game)).map(|()| exit)
    }

    fn seats(&self, rules: &dyn AnyGame) -> Result<Vec<Option<AgentId>>> {
        let name = rules.name();
        if rules.seats() == 1 && (self.two_players || self.second) {
            bail!("{name} has one seat; leave out --two-players and --second");
        }
        let own = self.seat.unwrap_or(1 + usize::from(self.second));
        if !(1..=rules.seats()).contains(&own) {
            bail!("--seat: {name} has {}; count them from 1", seats_in_words(rules));
        }
        let is_person = |seat: usize| seat == own || self.two_players && seat == 2;
        Ok((1..=rules.seats()).map(|seat| (!is_person(seat)).then_some(ADVISER + 1)).collect())
    }

    fn adviser(&self, rules: &dyn AnyGame) -> Result<Entrant> {
        match (&self.hint, self.agent.as_ref().filter(|_| rules.seats() == 1)) {
            (Some(_), Some(_)) => {
                bail!(
                    "{} has no opponent, so --agent gives the hints; leave out --hint",
                    rules.name()
                )
            }
            (Some(spec), None) => flags::agent("--hint", spec),
            (None, Some(spec)) => flags::agent("--agent", spec),
            (None, None) => usual_agent(rules),
        }
    }
}

fn random_marks(rng: &mut Rng) -> String {
    let mut marks: Vec<_> = MARKS.chars().collect();
    rng.shuffle(&mut marks);
    marks[..2].iter().collect()
}

/// The last board, the result, and the command that puts an agent in the person's place.
fn farewell(LiveGame { setup, record, .. }: &LiveGame, flags: &GameFlags) -> String {
    let (config, deal) = (&setup.config, setup.deal);
    let mut words = vec![program(), "watch".into()];
    words.extend(config.game.clone());
    for agent in &setup.seats {
        words.extend([
            "--agent".into(),
            config.agents[usize::from(agent.unwrap_or(ADVISER))].spec(),
        ]);
    }
    words.extend(flags.with_times(ConfigFlags::default()).words());
    words.extend(["--seed".into(), config.seed.to_string(), "--deal".into(), deal.to_string()]);
    format!(
        "{}\n{}\nThis was seed {}, deal {deal}. To watch an agent on the same deal:\n  {}",
        record.now().still().picture,
        record.outcome(),
        config.seed,
        command_line(words),
    )
}
