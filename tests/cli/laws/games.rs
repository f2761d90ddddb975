//! Made-up games of each objective, and what can be done to them.

use topseed::Rng;

/// One way to say what a game is worth. A new objective joins [`OBJECTIVES`].
#[derive(Clone, Copy, Debug)]
pub struct Objective {
    pub name: &'static str,
    pub sides: usize,
    /// For any command.
    pub flags: &'static str,
    pub are_costs: bool,
    /// Whether each side is a team of two seats, where the games are played.
    pub has_teams: bool,
}

const fn objective(name: &'static str, sides: usize, flags: &'static str) -> Objective {
    Objective { name, sides, flags, are_costs: false, has_teams: false }
}

pub const OBJECTIVES: [Objective; 9] = [
    objective("solo", 1, ""),
    Objective { are_costs: true, ..objective("cost", 1, "") },
    objective("share", 1, "--relative"),
    objective("wins", 2, ""),
    objective("score", 2, "--rank-by score"),
    objective("three seats", 3, ""),
    Objective { has_teams: true, ..objective("teams", 2, "") },
    Objective { has_teams: true, ..objective("co-operative", 1, "") },
    objective("nash", 2, "--rank-by nash"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    Crash,
    /// Solo only, as are those below.
    WrongAnswer,
    NotANumber,
    Capped,
}

#[derive(Clone, Debug)]
pub struct Side {
    pub agent: &'static str,
    pub score: f64,
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug)]
pub struct Game {
    pub deal: u32,
    pub sides: Vec<Side>,
}

/// Games, and the two agents that a law is about.
#[derive(Clone, Debug)]
pub struct Games {
    pub objective: Objective,
    pub list: Vec<Game>,
    pub agent: &'static str,
    pub rival: &'static str,
}

impl Games {
    /// Every seating of these agents on every deal. A score is about 100, plus the agent's strength,
    /// the deal's level, the first seat's advantage and noise. The first two agents are compared.
    pub fn even(
        objective: Objective,
        agents: &[(&'static str, f64)],
        deals: u32,
        seed: u64,
    ) -> Self {
        let mut rng = Rng::new(seed);
        let sign = if objective.are_costs { -1.0 } else { 1.0 };
        let mut list = Vec::new();
        for deal in 0..deals {
            for seating in seatings(agents.len(), objective.sides) {
                let side = |(seat, agent): (usize, usize)| {
                    let edge = if seat == 0 { 8.0 } else { 0.0 };
                    let merit = agents[agent].1 + edge + 30.0 * rng.fraction();
                    let level = if objective.sides == 1 { 4.0 * f64::from(deal) } else { 0.0 };
                    let score = (8.0 * (100.0 + level + sign * merit)).round() / 8.0;
                    Side { agent: agents[agent].0, score, failure: None }
                };
                list.push(Game {
                    deal,
                    sides: seating.into_iter().enumerate().map(side).collect(),
                });
            }
        }
        Self { objective, list, agent: agents[0].0, rival: agents[1].0 }
    }

    pub fn flags(&self) -> String {
        let costs = if self.objective.are_costs { "--lower-is-better" } else { "" };
        let is_wrong = self.sides().any(|side| side.failure == Some(Failure::WrongAnswer));
        let wrong = if is_wrong { "--failure-score 0" } else { "" };
        format!("{} {costs} {wrong}", self.objective.flags)
    }

    pub fn sides(&self) -> impl Iterator<Item = &Side> {
        self.list.iter().flat_map(|game| &game.sides)
    }

    pub fn agents(&self) -> Vec<&'static str> {
        let mut agents: Vec<_> = self.sides().map(|side| side.agent).collect();
        agents.sort_unstable();
        agents.dedup();
        agents
    }

    pub fn deals(&self) -> u32 {
        self.list.iter().map(|game| game.deal + 1).max().unwrap_or(0)
    }

    pub fn changed(mut self, mut change: impl FnMut(u32, &mut Side)) -> Self {
        for Game { deal, sides } in &mut self.list {
            sides.iter_mut().for_each(|side| change(*deal, side));
        }
        self
    }

    pub fn only(mut self, keep: impl FnMut(&Game) -> bool) -> Self {
        self.list.retain(keep);
        self
    }

    /// The agent fails on every fourth deal from `first`. A solo game then ends early, at a low score.
    pub fn failing(self, failure: Failure, first: u32) -> Self {
        let (agent, is_solo) = (self.agent, self.objective.sides == 1);
        self.changed(|deal, side| {
            if side.agent == agent && deal % 4 == first {
                side.failure = Some(failure);
                side.score = match failure {
                    Failure::WrongAnswer => 0.0,
                    Failure::NotANumber => f64::NAN,
                    _ if is_solo => 1.0,
                    _ => side.score,
                };
            }
        })
    }

    /// A results file. `extra` is a further heading, with its cell for each deal.
    pub fn csv(&self, extra: Option<(&str, &dyn Fn(u32) -> String)>) -> String {
        let columns = match self.objective.sides {
            1 => "agent,score,end,fault".into(),
            sides => {
                Vec::from_iter((1..=sides).map(|n| format!("seat{n},score{n},status{n}"))).join(",")
            }
        };
        let heading = extra.map(|(heading, _)| format!(",{heading}")).unwrap_or_default();
        let mut text = format!("deal,{columns}{heading}\n");
        for Game { deal, sides } in &self.list {
            let cells = sides.iter().map(|Side { agent, score, failure }| {
                let end = match (failure, sides.len()) {
                    (Some(Failure::Crash), 1) => "forfeit,crash",
                    (Some(Failure::Capped), 1) => "cap,",
                    (_, 1) => "over,",
                    (Some(_), _) => "ERROR",
                    (None, _) => "DONE",
                };
                format!("{agent},{score},{end}")
            });
            let extra = extra.map(|(_, cell)| format!(",{}", cell(*deal))).unwrap_or_default();
            text += &format!("{deal},{}{extra}\n", Vec::from_iter(cells).join(","));
        }
        text
    }

    /// What the mock referee reads with `table=`.
    pub fn table(&self) -> String {
        let line = |Game { deal, sides }: &Game| {
            // Only one seat of a team has its fault.
            let partners = sides.iter().map(|side| Side { failure: None, ..side.clone() });
            let partners = partners.filter(|_| self.objective.has_teams);
            let sides: Vec<_> = partners.chain(sides.iter().cloned()).collect();
            let agents = Vec::from_iter(sides.iter().map(|side| side.agent)).join(" ");
            let scores = Vec::from_iter(sides.iter().map(|side| side.score));
            let fault = |side: &Side| (side.failure == Some(Failure::Crash)).then_some("crash");
            let faults = Vec::from_iter(sides.iter().map(fault));
            format!(
                "{deal} {agents}\t{}\n",
                serde_json::json!({"scores": scores, "faults": faults})
            )
        };
        self.list.iter().map(line).collect()
    }
}

/// Every way to give `sides` of the agents a seat each.
fn seatings(agents: usize, sides: usize) -> Vec<Vec<usize>> {
    (0..sides).fold(vec![Vec::new()], |all, _| {
        let longer = all.iter().flat_map(|seated: &Vec<usize>| {
            let free = (0..agents).filter(|agent| !seated.contains(agent));
            free.map(|agent| [&seated[..], &[agent]].concat())
        });
        longer.collect()
    })
}
