use std::collections::{BTreeMap, BTreeSet};

use super::*;
use crate::model::Trace;

fn lineup(agents: u16, games: u64, gauntlet: &[&str]) -> Lineup {
    let names = (0..agents).map(|agent| format!("a{agent}")).collect();
    let gauntlet = gauntlet.iter().map(|name| name[1..].parse().unwrap()).collect();
    Lineup { names, gauntlet, games, ..Lineup::default() }
}

fn schedule(agents: u16, games: u64, gauntlet: &[&str]) -> Schedule {
    Schedule::new(&lineup(agents, games, gauntlet), 2)
}

fn fixtures(schedule: &Schedule) -> Vec<Fixture> {
    (0..schedule.games()).map(|id| schedule.fixture(id)).collect()
}

/// The games that each pair of agents shares.
fn shared_games(schedule: &Schedule) -> BTreeMap<(usize, usize), u64> {
    let mut shared = BTreeMap::new();
    for fixture in fixtures(schedule) {
        let agents: BTreeSet<_> = fixture.agents().collect();
        for &a in &agents {
            for &b in agents.range(a + 1..) {
                *shared.entry((a, b)).or_insert(0) += 1;
            }
        }
    }
    shared
}

#[test]
fn an_odd_count_is_rounded_up_and_every_id_names_one_game() {
    let schedule = schedule(4, 5, &[]);
    assert_eq!(schedule.games(), 6 * 6);
    assert!((0..36).all(|id| schedule.id_of(&schedule.fixture(id).result()) == Some(id)));
}

#[test]
fn gauntlet_agents_meet_only_the_others() {
    let seated: Vec<Vec<_>> =
        (0..4).map(|id| schedule(3, 2, &["a0", "a2"]).fixture(id).agents().collect()).collect();
    assert_eq!(seated, [[0, 1], [1, 0], [1, 2], [2, 1]]);
}

#[test]
fn shards_share_every_pairing_evenly_and_keep_a_deal_together() {
    let schedule = schedule(4, 46, &[]);
    for count in [1, 2, 3, 6, 7, 200] {
        let mut shares = vec![[0u64; 6]; count as usize];
        for id in 0..schedule.games() {
            assert_eq!(schedule.shard_of(id, count), schedule.shard_of(id ^ 1, count));
            shares[schedule.shard_of(id, count) as usize - 1][id as usize % 12 / 2] += 1;
        }
        for (share, number) in shares.iter().zip(1..) {
            assert_eq!(share.iter().sum::<u64>(), schedule.games_in(Some(Shard { number, count })));
            assert!(share.iter().all(|games| games.abs_diff(46 / u64::from(count)) <= 2));
        }
    }
}

#[test]
fn every_table_plays_its_deal_once_in_each_rotation() {
    for seats in [3, 4, 6, 16] {
        for agents in [2, 3, 4, 5, 9, 17] {
            for gauntlet in [&[][..], &["a1"]] {
                let schedule = Schedule::new(&lineup(agents, 100, gauntlet), seats);
                for table in fixtures(&schedule).chunks(seats) {
                    let mut seated = table[0].agents.clone();
                    for fixture in table {
                        assert_eq!((fixture.deal, &fixture.agents), (table[0].deal, &seated));
                        assert_eq!(schedule.id_of(&fixture.result()), Some(fixture.id));
                        seated.rotate_right(1);
                    }
                    let different = BTreeSet::from_iter(&seated).len();
                    assert_eq!(different, seats.min(agents.into()));
                }
                let first_deal = schedule.fixtures_of(0).flat_map(|fixture| fixture.agents);
                assert_eq!(BTreeSet::from_iter(first_deal).len(), usize::from(agents));
            }
        }
    }
}

#[test]
fn each_pair_shares_about_as_many_games_as_asked() {
    let cases = [(2, 3), (4, 4), (5, 4), (7, 3), (9, 4), (40, 4), (40, 3), (30, 8), (20, 16)];
    for (agents, seats) in cases {
        for games in [24, 100, 400] {
            let shared = shared_games(&Schedule::new(&lineup(agents, games, &[]), seats));
            assert_eq!(shared.len(), usize::from(agents * (agents - 1) / 2));
            let furthest = shared.values().map(|shared| shared.abs_diff(games)).max().unwrap();
            assert!(furthest <= 3 * seats as u64, "{agents} at {seats}: {furthest} from {games}");
        }
    }
}

#[test]
fn agents_that_take_several_seats_take_equally_many() {
    let schedule = Schedule::new(&lineup(3, 1200, &[]), 4);
    let mut seats = [0u64; 3];
    fixtures(&schedule).iter().flat_map(Fixture::agents).for_each(|agent| seats[agent] += 1);
    assert!(seats.iter().all(|seats| seats.abs_diff(1600) <= 4), "{seats:?}");
}

#[test]
fn a_gauntlet_agent_takes_one_seat_among_the_others() {
    let duel = Schedule::new(&lineup(2, 6, &["a0"]), 3);
    let seated: Vec<Vec<_>> = duel.fixtures_of(1).map(|game| game.agents().collect()).collect();
    assert_eq!((duel.deals(), seated), (2, vec![vec![0, 1, 1], vec![1, 0, 1], vec![1, 1, 0]]));

    let shared = shared_games(&Schedule::new(&lineup(9, 100, &["a0", "a1"]), 4));
    assert!(!shared.contains_key(&(0, 1)));
    assert!((2..9).all(|other| shared[&(0, other)].abs_diff(100) <= 4), "{shared:?}");
}

#[test]
fn more_games_and_latecomers_keep_every_game_in_its_shard() {
    for gauntlet in [&[][..], &["a0"]] {
        let before = Schedule::new(&lineup(5, 30, gauntlet), 4);
        let latecomers = vec![6, 5];
        let after = Schedule::new(&Lineup { latecomers, ..lineup(7, 60, gauntlet) }, 4);
        for fixture in fixtures(&before) {
            let id = after.id_of(&fixture.result()).unwrap();
            assert_eq!(after.shard_of(id, 3), before.shard_of(fixture.id, 3));
        }
        let games = fixtures(&after);
        assert!(games.iter().all(|game| after.id_of(&game.result()) == Some(game.id)));
        assert!(shared_games(&after)[&(0, 5)].abs_diff(60) <= 4);
        for number in 1..=3 {
            let shard = Some(Shard { number, count: 3 });
            let own = games.iter().filter(|game| after.is_in(game.id, shard));
            assert_eq!(own.count() as u64, after.games_in(shard));
        }
    }
}

#[test]
fn a_shard_lists_exactly_its_own_games() {
    let late = Lineup { latecomers: vec![6, 5], ..lineup(7, 60, &[]) };
    for schedule in
        [schedule(4, 46, &[]), Schedule::new(&late, 4), Schedule::new(&lineup(3, 9, &[]), 1)]
    {
        for count in [1, 2, 3, 6, 7, 200] {
            for shard in (1..=count).map(|number| Some(Shard { number, count })) {
                let own = (0..schedule.games()).filter(|&id| schedule.is_in(id, shard));
                assert!(schedule.ids_in(shard).eq(own), "{shard:?}");
            }
        }
    }
}

/// Stored runs are read by their schedule.
#[test]
fn mixed_tables_never_change() {
    let mut trace = Trace::EMPTY;
    for (agents, seats, gauntlet) in [(3, 5, &[][..]), (7, 3, &[]), (70, 4, &[]), (9, 4, &["a2"])] {
        let latecomers = vec![1];
        let lineup = Lineup { latecomers, ..lineup(agents, 5000, gauntlet) };
        let schedule = Schedule::new(&lineup, seats);
        for id in (0..schedule.games()).step_by(101) {
            let Fixture { deal, agents, .. } = schedule.fixture(id);
            trace.extend(format!("{deal} {agents:?}").as_bytes());
        }
    }
    assert_eq!(str::from_utf8(&trace.cell()), Ok("ta7ec542a2530464c"));
}
