//! Gathering games into the independent samples that a test counts.

use topseed_games::Rng;

use crate::model::GameResult;

/// Games that count as one sample: the candidate's solo games or those in which it sat first, and
/// the others.
pub type Sample<'a> = [Vec<&'a GameResult>; 2];

/// Sorts by deal. Within one, or without one, the order is a fixed shuffle and not the file's:
/// neighbours in a file that is sorted by score are anything but independent.
pub fn arrange(rows: &mut [GameResult]) {
    rows.sort_by(|a, b| {
        (a.deal, a.seats[0].agent)
            .cmp(&(b.deal, b.seats[0].agent))
            .then(a.value(0).total_cmp(&b.value(0)))
    });
    let mut rng = Rng::new(0);
    rows.chunk_by_mut(|a, b| a.deal == b.deal).for_each(|deal| rng.shuffle(deal));
}

/// Each deal's games, by who sat first.
fn deals(rows: &[GameResult]) -> impl Iterator<Item = (Option<u32>, Sample<'_>)> {
    rows.chunk_by(|a, b| a.deal == b.deal).map(|games| {
        (
            games[0].deal,
            [0, 1].map(|agent| games.iter().filter(|row| row.seats[0].agent == agent).collect()),
        )
    })
}

fn zipped<'a>([own, other]: Sample<'a>) -> Vec<Sample<'a>> {
    own.into_iter().zip(other).map(|(own, other)| [vec![own], vec![other]]).collect()
}

/// The deals that both played. Games without a deal are independent, so any partner will do.
pub fn solo(rows: &[GameResult]) -> Vec<Sample<'_>> {
    let samples = deals(rows).flat_map(|(deal, games)| match deal {
        Some(_) => vec![games],
        None => zipped(games),
    });
    samples.filter(|sample| sample.iter().all(|games| !games.is_empty())).collect()
}

/// Two games of one deal, with the seats swapped.
pub fn pairs(rows: &[GameResult]) -> Vec<Sample<'_>> {
    deals(rows).filter(|(deal, _)| deal.is_some()).flat_map(|(_, games)| zipped(games)).collect()
}

pub fn singles(rows: &[GameResult]) -> Vec<Sample<'_>> {
    rows.iter().map(|row| [vec![row], Vec::new()]).collect()
}

/// Replays of a deal share its luck, so they would only make the test overconfident.
pub fn drop_replays(samples: &mut Vec<Sample>) {
    samples.dedup_by(|a, b| a[0][0].deal.is_some() && a[0][0].deal == b[0][0].deal);
}
