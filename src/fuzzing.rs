//! Every parser that this project wrote, as a function of bytes that must never panic.
//!
//! `cargo fuzz` drives these with coverage, and `cargo test` with seeded mutations of valid input.

use std::path::Path;
use std::sync::LazyLock;

use serde::Serialize;
use serde::de::DeserializeOwned;
use topseed_agents::Notes;
use topseed_games::connect4::Connect4;
use topseed_games::twenty48::ntuple;
use topseed_games::{Game, Turn};

use crate::chess::uci;
use crate::config::{CheckReader, Config, Entrant, Place, RunSpec};
use crate::external::protocol::{self, BotRequest};
use crate::import::{Condition, Importer};
use crate::model::schedule::{Fixture, Teams};
use crate::model::{MoveNote, Objective, Results, Roster, largest_swing};
use crate::play::registry::Registry;
use crate::play::remote::message::{self, WorkerReply, WorkerRequest};
use crate::play::rules::book::Book;
use crate::play::{Session, commentary, host, referee};
use crate::report::{Provenance, Report, ReportOptions};
use crate::stats::{self, RankOptions};
use crate::store::move_notes;
use crate::versions;

static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::new);

/// A game's spec and an agent's on two lines, a whole config, or a `--where`.
pub fn specs(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let _ = Condition::parse(&text).map(|condition| condition.admits(["1.5"]));
    let (game, agent) = text.split_once('\n').unwrap_or(("2048", &text));
    if let Ok(agent) = Entrant::parse(agent, Place::Unknown) {
        let _ = REGISTRY.arena(game, vec![agent]);
    }
    if let Ok(config) = Config::parse(text.into(), Path::new("fuzz.toml")) {
        let _ = crate::play::Referee::new(config.referee.as_deref().unwrap_or_default(), &config);
    }
}

/// A config, as TOML or else as a `key=value` flag on each line. Whatever is read must survive
/// being stored.
pub fn configs(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let config = Config::parse(text.to_string(), Path::new("fuzz.toml")).unwrap_or_else(|_| {
        let mut config = Config::default();
        for (key, value) in text.lines().filter_map(|line| line.split_once('=')) {
            let _ = config.set(key, value, Place::Unknown);
        }
        config
    });
    for agent in &config.agents {
        assert!(versions::original(agent, &config).is_none_or(|name| agent.kind.starts_with(name)));
    }
    let _ = (config.refuse_lone_keys(), config.tasks());
    for seats in [1, 2, 4] {
        let _ = CheckReader { config: &config, seats, metrics: Vec::new() }.tables();
        if config.check_teams(seats).is_ok() {
            let _ = config.schedule(config.sides(seats));
        }
    }
    let spec = RunSpec::new(config, None, 2);
    let stored = RunSpec::from_json(spec.to_json_with_secrets()).unwrap();
    assert_eq!(stored.settings(), spec.settings());
    assert_eq!(stored.to_json_with_secrets(), spec.to_json_with_secrets());
}

/// The value of `teams`. Whatever is read must print as itself, and seat a game.
pub fn teams(bytes: &[u8]) {
    let Ok(teams) = String::from_utf8_lossy(bytes).parse::<Teams>() else { return };
    assert_eq!(teams.to_string().parse::<Teams>().unwrap(), teams);
    let game = fixture(teams.count());
    assert!(teams.joined(teams.seated(&game).result()).agents().eq(game.agents));
}

/// A game with its own agent in each seat.
fn fixture(seats: usize) -> Fixture {
    Fixture { agents: (0..seats as u16).collect(), ..Fixture::default() }
}

/// A line between a job and a worker, in either direction.
pub fn workers(bytes: &[u8]) {
    fn read<T: Serialize + DeserializeOwned>(line: &[u8]) -> Option<T> {
        let sent = message::encode(&message::decode::<T>(line)?.ok()?);
        let received = message::decode(sent.as_bytes()).unwrap().unwrap();
        assert_eq!(message::encode(&received), sent);
        Some(received)
    }
    match read(bytes) {
        Some(WorkerRequest::Load { spec, .. }) => {
            let _ =
                RunSpec::from_json(spec).map(|spec| assert_eq!(spec.difference_from(&spec), None));
        }
        Some(WorkerRequest::Play { games, .. }) => {
            games.iter().for_each(|game| drop(game.fixture()))
        }
        _ => {}
    }
    if let Some(WorkerReply::Played { played, .. }) = read(bytes) {
        show(played.played(&fixture(2)).moves());
    }
}

/// A cell of `move-notes.csv`, and a bot's reply with notes, which must survive being stored.
pub fn notes(bytes: &[u8]) {
    show(&move_notes::read(&String::from_utf8_lossy(bytes)));
    let mut notes = Notes::default();
    if protocol::read_move(bytes, &mut notes).is_ok() {
        let moves = [MoveNote::new(0, notes)];
        assert_eq!(move_notes::read(&move_notes::write(&moves).unwrap()), moves);
        show(&moves);
    }
}

fn show(moves: &[MoveNote]) {
    let swing = largest_swing(moves);
    (0..moves.len()).for_each(|index| drop(commentary::remarks(moves, index, swing)));
}

/// Another tool's results, in any format. Whatever is read must rank.
pub fn results(bytes: &[u8]) {
    let (mut importer, mut roster, mut results) =
        (Importer::default(), Roster::default(), Results::default());
    importer.pair_games = bytes.len().is_multiple_of(2);
    if importer
        .read_from(Path::new("fuzz"), bytes, &mut roster, &mut |row, _| results.push(row))
        .is_ok()
        && let Ok(ranking) = stats::rank(results, &roster, &RankOptions::default())
    {
        Report::new(ranking, &roster, ReportOptions::default(), Provenance::default()).text();
    }
}

/// A path with roles in it, such as `{agent}/{task}_{run}/monitor.csv`, within `fuzz/logs`.
pub fn paths(bytes: &[u8]) {
    // Both `..` and `.*` would lead out of that folder.
    let text = String::from_utf8_lossy(bytes);
    let parts = text.split('/').map(|part| part.trim_start_matches('.'));
    let pattern = Vec::from_iter(parts).join("/");
    let path = format!("{}/fuzz/logs/{pattern}", env!("CARGO_MANIFEST_DIR"));
    let _ = Importer::default().read(&[Path::new(&path)], &mut Roster::default(), &mut |_, _| ());
}

/// A game's spec, then a state as JSON or emoji. Whatever is read must round-trip and play on.
pub fn states(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (game, state) = text.split_once('\n').unwrap_or(("tictactoe", &text));
    let Ok(mut session) = REGISTRY.arena(game, Vec::new()).map(|arena| arena.session()) else {
        return;
    };
    if session.set_state(&serde_json::from_str(state).unwrap_or_else(|_| state.into())).is_ok() {
        let written = session.state();
        assert_eq!((session.set_state(&written), session.state()), (Ok(()), written));
        (0..4).for_each(|step| play_on(session.as_mut(), bytes.len() + step));
    }
}

fn play_on(session: &mut dyn Session, choice: usize) {
    let token = match (session.turn(), session.legal()) {
        (Turn::Over, _) => return,
        (Turn::Chance, _) => session.chances().into_iter().cycle().nth(choice).unwrap().0,
        (Turn::Seat(_), legal) => legal[choice % legal.len()].clone(),
    };
    assert!(session.film(&token).is_ok());
}

/// What a bot or a referee prints, and what `agent` reads.
pub fn replies(bytes: &[u8]) {
    let _ = (
        protocol::read_ready(bytes),
        protocol::read_move(bytes, &mut Default::default()),
        serde_json::from_slice::<BotRequest>(bytes),
    );
    let text = String::from_utf8_lossy(bytes);
    for seats in [1, 2] {
        let fixture = fixture(seats);
        let _ = referee::output::read(&text, &text, seats, &Config::default())
            .map(|report| report.into_played(&fixture, |_| "agent"));
    }
}

/// A host's reply to `start`, or to a game, with its id, record and notes.
pub fn hosts(bytes: &[u8]) {
    let _ = crate::external::host::read_ready(bytes);
    for seats in [1, 2, 4] {
        let reply =
            host::reply::read(bytes, seats, Objective::new(seats, None, Default::default()));
        let Ok(report) = reply.and_then(|reply| reply.outcome) else { continue };
        let record = report.record.clone().unwrap_or_default();
        let fixture = fixture(seats);
        let played = report.into_played(&fixture, |_| "agent");
        show(played.moves());
        host::record::shots(&record, &played.result);
        host::record::commentary(&record, &["agent".into()]);
    }
}

/// What a chess engine prints.
pub fn engines(bytes: &[u8]) {
    let mut search = uci::replies::SearchInfo::default();
    for line in bytes.split(|&byte| byte == b'\n') {
        search.read(line);
    }
    let text = String::from_utf8_lossy(bytes);
    let options: Vec<_> = text.lines().filter_map(uci::options::EngineOption::read).collect();
    let _ = uci::options::command(&options, "Hash", "16");
}

/// An opening book. Whatever passes the check must be dealt.
pub fn books(bytes: &[u8]) {
    fn deal(game: &impl Game, text: &str) {
        if let Ok(book) = Book::new(game, Path::new("fuzz"), text.into(), None)
            && book.check(game).is_ok()
        {
            assert!(book.opening(game, 0).is_ok());
        }
    }
    let text = String::from_utf8_lossy(bytes);
    deal(&Connect4::default(), &text);
    #[cfg(feature = "chess")]
    deal(&topseed_games::chess::Chess::default(), &text);
}

/// A weights file.
pub fn weights(bytes: &[u8]) {
    let _ = ntuple::file::read(bytes);
}

#[test]
fn no_mutation_of_a_valid_input_panics() {
    let targets = [
        ("specs", specs as fn(&[u8])),
        ("configs", configs),
        ("teams", teams),
        ("workers", workers),
        ("notes", notes),
        ("results", results),
        ("paths", paths),
        ("states", states),
        ("replies", replies),
        ("hosts", hosts),
        ("engines", engines),
        ("books", books),
        ("weights", weights),
    ];
    let mut rng = topseed_games::Rng::new(1);
    for (name, target) in targets {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds").join(name);
        let mut seeds: Vec<_> = std::fs::read_dir(folder)
            .unwrap()
            .map(|file| std::fs::read(file.unwrap().path()).unwrap())
            .collect();
        seeds.sort();
        for _ in 0..3000 {
            let mut bytes = seeds[rng.below(seeds.len())].clone();
            for _ in 0..rng.below(4) {
                let (donor, at) = (&seeds[rng.below(seeds.len())], rng.below(bytes.len() + 1));
                let piece = donor.iter().skip(rng.below(donor.len())).take(rng.below(6));
                bytes.splice(at..bytes.len().min(at + rng.below(4)), piece.copied());
            }
            assert!(
                std::panic::catch_unwind(|| target(&bytes)).is_ok(),
                "{name}: {:?}",
                String::from_utf8_lossy(&bytes)
            );
        }
    }
}
