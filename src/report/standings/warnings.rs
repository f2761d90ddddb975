//! Finding the warnings that apply to a ranking.

use std::cmp::Reverse;

use crate::base::notice::{AgentForfeits, RepeatedDeals};
use crate::base::notice::{ForfeitPrice, Notice, RankingNotice};
use crate::model::{Cause, Counts, RankBy};
use crate::report::{Provenance, Warning};
use crate::stats::{Ranking, ZeroScoreCounts};

pub fn warnings(ranking: &Ranking, provenance: &Provenance) -> Vec<Warning> {
    let all = notices(ranking, provenance).map(Notice::from).chain(provenance.notices.clone());
    all.map(|notice| Warning::from(&notice)).collect()
}

fn notices(
    ranking: &Ranking,
    provenance: &Provenance,
) -> impl Iterator<Item = RankingNotice> + use<> {
    use RankingNotice as N;
    let name = |row: usize| ranking.standings[row].agent.clone();
    let names = |rows: &[usize]| any(rows.iter().map(|&row| name(row)));
    let own_loop = provenance.has_own_loop();
    let unranked = provenance.unranked.iter().map(|(agent, _)| agent.clone());
    let repeats = ranking.repeats.iter().map(|repeat| RepeatedDeals {
        agent: name(repeat.agent),
        opponent: repeat.opponent.map(name),
        distinct: repeat.distinct,
        deals: repeat.deals,
        games: repeat.games,
    });
    let constant = ranking.constant.iter().filter(|&&row| ranking.standings[row].faults == 0);
    let pools = ranking.standings.iter().filter_map(|standing| standing.pool).max().unwrap_or(0);
    let is_by_nash = ranking.objective.rank_by() == RankBy::Nash;
    let rings = ranking.cycles.examples.iter().filter(|_| !is_by_nash).map(|ring| ring.map(name));
    let by_wins = ranking.objective.is_by_wins();
    let overfull = ranking.standings.iter().map(|standing| &standing.agent);
    let overfull = overfull
        .filter(|&agent| provenance.counts.get(agent).is_some_and(Counts::has_too_many_names));
    let notices = [
        (provenance.missing > 0).then(|| N::Incomplete {
            missing: provenance.missing,
            finish: provenance.finish.clone(),
        }),
        any(unranked).map(|agents| N::Unranked { agents }),
        forfeits(ranking, provenance),
        any(repeats).map(|cases| N::FewDistinctGames { cases, own_loop }),
        ranking.few_deals.map(|deals| N::FewDeals { deals: deals as u64 }),
        names(&ranking.guessed).map(|agents| N::UnknownScores { agents }),
        ranking.why_not_by_nash.clone().map(|cause| N::NotByNash { cause }),
        ranking.has_shared_scores.then_some(N::SharedScores),
        names(&ranking.too_few).map(|agents| N::FewGames { agents }),
        any(ranking.confounded.iter().map(|pair| pair.map(name)))
            .map(|pairs| N::SeatsConfounded { pairs }),
        names(&ranking.heavy_tails).map(|agents| N::HeavyTail { agents }),
        any(constant.map(|&row| name(row))).map(|agents| N::NoSpread { agents }),
        ranking.disagreement.map(|rows| N::RankingsDisagree { agents: rows.map(name), by_wins }),
        (pools > 1).then_some(N::NotConnected { pools }),
        any(rings).map(|rings| N::NonTransitive { rings, all: ranking.cycles.count }),
        capped(ranking, own_loop),
        zeros(ranking, provenance),
        any(provenance.clocked.iter().cloned()).map(|agents| N::NotReproducible { agents }),
        any(overfull.cloned()).map(|agents| N::TooManyCounts { agents }),
        (ranking.self_play > 0).then_some(N::SelfPlay { games: ranking.self_play }),
    ];
    notices.into_iter().flatten()
}

/// The items, if there are any.
fn any<T>(items: impl Iterator<Item = T>) -> Option<Vec<T>> {
    Some(items.collect::<Vec<_>>()).filter(|items| !items.is_empty())
}

fn forfeits(ranking: &Ranking, provenance: &Provenance) -> Option<RankingNotice> {
    // The list is cut short, so the worst come first.
    let mut standings: Vec<_> = ranking.standings.iter().collect();
    standings.sort_by_key(|standing| Reverse(standing.faults));
    let agents = standings.into_iter().filter_map(|standing| {
        let causes = ranking.forfeits.get(&standing.agent)?.iter();
        let by_cause = causes.map(|(cause, &games)| (cause.name(), games)).collect();
        Some(AgentForfeits { agent: standing.agent.clone(), games: standing.games, by_cause })
    });
    let is_slow = ranking.forfeits.values().any(|causes| causes.contains_key(&Cause::Timeout));
    Some(RankingNotice::Forfeits {
        agents: any(agents)?,
        price: ranking.prices.forfeit_price(),
        folder: provenance.folder.clone(),
        times_out: is_slow && provenance.has_own_loop() && !provenance.has_clocks,
    })
}

fn capped(ranking: &Ranking, own_loop: bool) -> Option<RankingNotice> {
    let Ranking { capped, games, ref prices, .. } = *ranking;
    let price =
        if prices.caps_hide_losses() { prices.forfeit_price() } else { ForfeitPrice::ScoreSoFar };
    let price = (!ranking.objective.is_by_wins()).then_some(price);
    (capped > 0).then_some(RankingNotice::Capped { capped, games, price, own_loop })
}

fn zeros(ranking: &Ranking, provenance: &Provenance) -> Option<RankingNotice> {
    let applies = ranking.objective.is_by_share() || provenance.refereed;
    ZeroScoreCounts::notice(&ranking.zeros(), ranking.objective).filter(|_| applies)
}
