//! Numbers in, tables, charts and pages out.
//!
//! A [`Report`] ranks once, into a [`Summary`]. Every output is a pure function of that, so a run,
//! a merged run and another tool's file all read the same.

#![cfg_attr(not(feature = "charts"), allow(dead_code))]

mod about;
pub mod chart_files;
#[cfg(feature = "charts")]
pub mod charts;
mod findings;
mod html;
pub mod markdown;
mod reel;
mod replays;
mod summary;
mod tables;
#[cfg(test)]
mod tests;
mod text;
mod units;
mod warnings;

use std::path::Path;

pub use about::{About, Sweep, SweepPoint};
pub use replays::{Recording, Recordings};
pub use summary::{Summary, Unranked, Warning};
use topseed_games::suggest;

use self::warnings::Forfeits;
use crate::base::error::{Error, Result, bail};
use crate::base::files;
use crate::base::format::{count, plural};
use crate::base::names::{clip, one_line};
use crate::model::{AgentId, Results, Roster, Scoring};
use crate::stats::{self, Kind, Standing};

/// Without the feature, reports have no charts.
#[cfg(not(feature = "charts"))]
mod charts {
    pub fn files(_: &super::Report) -> Vec<super::chart_files::Chart> {
        Vec::new()
    }

    pub fn inline(_: &super::Report) -> Vec<[String; 2]> {
        Vec::new()
    }
}

const SUMMARY: &str = "summary.json";
const FILES: [&str; 4] = [SUMMARY, "standings.csv", "report.md", "report.html"];

/// A ranking, ready to print or to write into a folder.
#[derive(Debug)]
pub struct Report {
    summary: Summary,
    about: About,
    /// The names behind the agents of recorded games.
    roster: Roster,
}

impl Report {
    pub fn new(results: Results, roster: &Roster, about: About) -> Result<Self> {
        let kind = kind(&results, &about)?;
        let field = field(roster, &about)?;
        if kind == Kind::Versus && field.len() == 1 && !about.only.is_empty() {
            bail!("--only: two-seat agents are ranked by the games among them; name at least two");
        }
        let anchor = anchor(&results, roster, &field, &about, kind)?;
        if let Some(size) = about.size {
            chart_files::check_size(size)?;
        }
        let solo = kind == Kind::Solo;
        let scoring = Scoring {
            lower_is_better: solo && about.lower_is_better,
            relative: solo && about.relative,
        };
        if scoring.relative && results.solo.iter().any(|scores| !scores.undealt.is_empty()) {
            bail!(
                "a relative ranking compares scores deal by deal, but some games have no deal; add a `deal` column"
            );
        }
        let (forfeits, self_play) = (forfeits(&results, roster, &field), results.self_play);
        let mut ranking = match kind {
            Kind::Solo => stats::rank_solo(results, roster, &field, scoring),
            Kind::Versus => stats::rank_versus(results, roster, &field, anchor),
        };
        ranking.standings.iter_mut().for_each(|standing| add_costs(standing, &forfeits, &about));

        let unranked = about.unranked.iter().cloned();
        let mut summary = Summary {
            format: 1,
            game: about.game.clone(),
            kind,
            games: ranking.games,
            standings: std::mem::take(&mut ranking.standings),
            pairs: std::mem::take(&mut ranking.pairs),
            warnings: Vec::new(),
            findings: Vec::new(),
            missing: about.missing,
            unranked: unranked.map(|(agent, reason)| Unranked { agent, reason }).collect(),
            anchor: about.anchor.clone(),
            first_seat: ranking.first_seat,
            lower_is_better: scoring.lower_is_better,
            relative: scoring.relative,
        };
        summary.warnings = warnings::warnings(&summary, &ranking, &about, &forfeits, self_play);
        summary.findings = findings::findings(&summary, &ranking);
        Ok(Self { summary, about, roster: roster.clone() })
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The standings and the findings, without the warnings.
    pub fn text(&self) -> String {
        text::text(self)
    }

    /// Writes the standings, the reports and the charts, and removes charts that no longer apply.
    pub fn write(&self, dir: &Path, recorded: &Recordings) -> Result<()> {
        let [json, csv, markdown, html] = FILES.map(|name| dir.join(name));
        files::create_folder(dir)?;
        files::replace_with(&json, |out| self.summary.write_json(out))?;
        files::replace_with(&csv, |out| self.summary.write_csv(out))?;
        let charts = charts::files(self);
        chart_files::write(&dir.join(chart_files::FOLDER), &charts)?;
        files::replace(&markdown, markdown::markdown(self, &charts))?;
        files::replace(&html, html::html(self, recorded))
    }

    fn title(&self) -> String {
        let title = self.about.title.as_ref().or(self.about.game.as_ref());
        clip(&one_line(title.map_or("Results", String::as_str)), 300)
    }

    /// How much was played, such as `4 agents, 600 games`.
    fn extent(&self) -> String {
        let Summary { standings, games, missing, game, .. } = &self.summary;
        let game = game.as_ref().filter(|_| self.about.title.is_some());
        let game = game.map(|game| clip(&one_line(game), 300) + ", ").unwrap_or_default();
        let extent = format!(
            "{game}{}, {}",
            plural(standings.len() as u64, "agent"),
            plural(*games, "game")
        );
        if *missing == 0 {
            extent
        } else {
            format!("{extent} (incomplete: {} missing)", count(*missing))
        }
    }

    /// A sentence for each agent that could not play.
    fn unranked(&self) -> impl Iterator<Item = String> {
        let sentence = |Unranked { agent, reason }: &Unranked| {
            format!("{agent} is not ranked: {}", clip(&one_line(reason), 400))
        };
        self.summary.unranked.iter().map(sentence)
    }
}

/// Whether [`Report::write`] makes a file at this path within its folder.
pub fn is_own_file(relative: &Path) -> bool {
    let parts: Option<Vec<_>> = relative.iter().map(|part| part.to_str()).collect();
    match parts.as_deref() {
        Some([name]) => FILES.contains(name),
        Some([chart_files::FOLDER, name]) => chart_files::is_chart(name),
        _ => false,
    }
}

/// Whether a report has been written into a folder, going by the file that it writes first.
pub fn is_written_in(folder: &Path) -> bool {
    #[derive(serde::Deserialize)]
    struct Outline {
        #[serde(rename = "format")]
        _format: u32,
        #[serde(rename = "standings")]
        _standings: serde::de::IgnoredAny,
    }
    let file = std::fs::File::open(folder.join(SUMMARY)).map(std::io::BufReader::new);
    file.is_ok_and(|file| serde_json::from_reader::<_, Outline>(file).is_ok())
}

fn kind(results: &Results, about: &About) -> Result<Kind> {
    match (results.solo.is_empty(), results.duels.is_empty() && results.self_play == 0) {
        (false, false) => bail!("these results mix solo and two-seat games; report them apart"),
        (false, true) => Ok(Kind::Solo),
        (true, true) if about.solo => Ok(Kind::Solo),
        (true, _) => Ok(Kind::Versus),
    }
}

fn find(roster: &Roster, name: &str, flag: &str) -> Result<AgentId> {
    let unknown =
        || format!("unknown agent `{}`; {}", one_line(name), suggest(name, roster.agents()));
    roster.find(name).ok_or_else(|| Error::new(unknown()).at(flag))
}

/// The agents to rank, in the order of their names.
fn field(roster: &Roster, about: &About) -> Result<Vec<AgentId>> {
    let mut field = match &about.only[..] {
        [] => (0..roster.agents().len() as AgentId).collect(),
        only => only.iter().map(|name| find(roster, name, "--only")).collect::<Result<Vec<_>>>()?,
    };
    field.retain(|&id| about.unranked.iter().all(|(agent, _)| agent != roster.name(id)));
    field.sort_by_key(|&id| roster.name(id));
    field.dedup();
    Ok(field)
}

fn anchor(
    results: &Results,
    roster: &Roster,
    field: &[AgentId],
    about: &About,
    kind: Kind,
) -> Result<Option<AgentId>> {
    let Some(name) = &about.anchor else { return Ok(None) };
    let anchor = find(roster, name, "--anchor")?;
    if kind == Kind::Solo {
        bail!("--anchor: a solo game has no ratings to anchor; leave it out");
    }
    let mut met = results.pairings.iter().filter(|pairing| pairing.agents.contains(&anchor));
    if !met.any(|pairing| pairing.agents.iter().all(|agent| field.contains(agent))) {
        bail!(
            "--anchor: `{name}` has no games among the agents that are ranked; anchor one that has"
        );
    }
    Ok(Some(anchor))
}

/// The forfeits in games within `field`.
fn forfeits<'a>(results: &Results, roster: &'a Roster, field: &[AgentId]) -> Forfeits<'a> {
    let mut ranked = vec![false; roster.agents().len()];
    field.iter().for_each(|&id| ranked[usize::from(id)] = true);
    let mut forfeits = Forfeits::new();
    for (&(agent, opponent, cause), &games) in &results.forfeits {
        if [agent].into_iter().chain(opponent).all(|id| ranked[usize::from(id)]) {
            *forfeits.entry(roster.name(agent)).or_default().entry(cause).or_default() += games;
        }
    }
    forfeits
}

fn add_costs(standing: &mut Standing, forfeits: &Forfeits, about: &About) {
    standing.faults =
        forfeits.get(standing.agent.as_str()).map_or(0, |causes| causes.values().sum());
    if let Some(effort) = about.effort.get(&standing.agent).filter(|effort| effort.moves > 0) {
        standing.us_per_move = Some(effort.micros_per_move());
        standing.work_per_move = Some(effort.work as f64 / effort.moves as f64);
    }
}
