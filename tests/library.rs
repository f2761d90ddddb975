//! The library, as a plug-in author uses it.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use topseed::agents::{Greedy, Lookahead};
use topseed::games::connect4::{Connect4, State};
use topseed::games::twenty48::{self, Direction, Spawn, Twenty48};
use topseed::{
    Agent, Context, Event, Fault, Game, Options, PlayedGame, Registry, Summary, Tournament,
    serde_json, tokens,
};

#[derive(Clone)]
struct Unreliable {
    slip: String,
}

impl Agent<Connect4> for Unreliable {
    fn choose(
        &mut self,
        game: &Connect4,
        state: &State,
        context: &mut Context,
    ) -> Result<u8, Fault> {
        match self.slip.as_str() {
            _ if context.seed.is_multiple_of(2) => Ok(tokens::legal(game, state)[0]),
            "panic" => panic!("out of ideas"),
            "illegal" => Ok(200),
            _ => Err(Fault::new("out of ideas")),
        }
    }
}

/// Forfeits if it is reused, shares its seat, or misses an event.
#[derive(Clone, Default)]
struct Watchful {
    games: u32,
    seen: State,
}

impl Agent<Connect4> for Watchful {
    fn begin(&mut self, _: &Connect4, _: usize, _: &mut Context) -> Result<(), Fault> {
        self.games += 1;
        Ok(())
    }

    fn observe(&mut self, event: Event<Connect4>) {
        event.apply(&Connect4::default(), &mut self.seen);
    }

    fn choose(
        &mut self,
        game: &Connect4,
        state: &State,
        context: &mut Context,
    ) -> Result<u8, Fault> {
        assert_eq!((self.games, &self.seen), (1, state));
        Ok(context.rng.pick(&tokens::legal(game, state)))
    }
}

fn tournament() -> Tournament {
    let registry = Registry::new()
        .agent("unreliable", "", |_, options| {
            Ok(Unreliable { slip: options.get("slip", "", String::new())? })
        })
        .agent("watchful", "", |_, _| Ok(Watchful::default()));
    Tournament::new("connect4").registry(registry).games(40)
}

fn faults(summary: &Summary, agent: &str) -> u64 {
    summary.standing(agent).unwrap().faults
}

#[test]
fn an_agent_that_panics_fails_or_cheats_forfeits_that_game_and_the_run_goes_on() {
    for (slip, cause, words) in [
        ("panic", "panic", "out of ideas"),
        ("illegal", "illegal", "`200`"),
        ("error", "crash", "out of ideas"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let summary = tournament()
            .agent(&format!("bad=unreliable:slip={slip}"))
            .agent("random")
            .out(folder.path())
            .run()
            .unwrap();
        let read = |file| std::fs::read_to_string(folder.path().join(file)).unwrap();
        let forfeits = read("results.csv").matches(&format!(",forfeit,{cause},")).count() as u64;
        assert!((10..=30).contains(&forfeits));
        assert_eq!(
            (summary.games, faults(&summary, "bad"), faults(&summary, "random")),
            (40, forfeits, 0)
        );
        assert_eq!(read("forfeits.csv").matches(words).count() as u64, forfeits);
    }
}

#[test]
fn every_game_gets_fresh_agents_that_see_every_move() {
    let summary = tournament()
        .agent("a=watchful")
        .agent("b=watchful")
        .set("openings", 3)
        .threads(1)
        .run()
        .unwrap();
    assert_eq!((summary.games, faults(&summary, "a"), faults(&summary, "b")), (40, 0, 0));
}

#[test]
fn a_mistake_in_the_description_is_reported_by_run() {
    let error = tournament().set("opennings", 3).run().unwrap_err();
    assert!(error.to_string().contains("did you mean `openings`"));
}

/// A game that is over before it starts, with a seat for each of these scores.
struct Foregone(Vec<f64>);

impl Game for Foregone {
    type State = ();
    type Action = u8;
    type Chance = topseed::NoChance;

    fn seats(&self) -> usize {
        self.0.len()
    }
    fn start(&self) {}
    fn turn(&self, _: &()) -> topseed::Turn {
        topseed::Turn::Over
    }
    fn actions(&self, _: &(), _: &mut Vec<u8>) {}
    fn play(&self, _: &mut (), _: u8) {}
    fn score(&self, _: &(), seat: usize) -> f64 {
        self.0[seat]
    }
    fn write_state(&self, _: &()) -> topseed::Value {
        topseed::Value::Null
    }
    fn read_state(&self, _: &topseed::Value) -> Result<(), String> {
        Ok(())
    }
}

#[test]
fn an_added_game_gets_the_general_agents_unless_it_has_too_many_seats() {
    let run = |game| {
        let registry = Registry::new().game("crowd", "", |options| {
            Ok(Foregone(
                (0..options.get("seats", "", 2)?).map(|seat| f64::from(7 - seat)).collect(),
            ))
        });
        Tournament::new(game).registry(registry).games(10).run()
    };
    assert_eq!(run("crowd:seats=1").unwrap().standing("mcts").unwrap().mean, Some(7.0));
    assert_eq!(run("crowd").unwrap().standing("mcts").unwrap().as_first.wins, 10);
    assert!(run("crowd:seats=16").unwrap().standing("mcts").is_some());
    assert!(run("crowd:seats=17").unwrap_err().to_string().contains("17 seats"));
}

/// Guesses each spawn from a copy of the state and its own stream, and tallies wrong and right.
#[derive(Clone)]
struct Seer {
    guess: Option<Spawn>,
    tally: Arc<[AtomicU32; 2]>,
}

impl Agent<Twenty48> for Seer {
    fn choose(
        &mut self,
        game: &Twenty48,
        state: &twenty48::State,
        context: &mut Context,
    ) -> Result<Direction, Fault> {
        let (action, mut copy) = (tokens::legal(game, state)[0], *state);
        game.play(&mut copy, action);
        self.guess = Some(game.draw(&copy, context.rng.word()));
        Ok(action)
    }

    fn observe(&mut self, event: Event<Twenty48>) {
        if let (Event::Chance(spawn), Some(guess)) = (event, self.guess) {
            self.tally[usize::from(spawn == guess)].fetch_add(1, Relaxed);
        }
    }

    fn begin(&mut self, _: &Twenty48, _: usize, context: &mut Context) -> Result<(), Fault> {
        // A deal's stream has given two words for the opening spawns by the first move.
        let _ = (context.rng.word(), context.rng.word());
        Ok(())
    }
}

#[test]
fn a_copy_of_the_state_and_an_agents_own_stream_foretell_nothing() {
    let seer = Seer { guess: None, tally: Arc::default() };
    let tally = seer.tally.clone();
    let registry = Registry::new().agent("seer", "", move |_, _| Ok(seer.clone()));
    Tournament::new("2048").registry(registry).agent("seer").games(50).run().unwrap();
    let [wrong, right] = [0, 1].map(|guessed| tally[guessed].load(Relaxed));
    assert!(right > 100 && wrong > 2 * right, "{right} right, {wrong} wrong");
}

/// Scores 10 units in one move or, for the patient, 100 in six.
struct Patience(f64);

impl Game for Patience {
    type State = (u8, bool);
    type Action = bool;
    type Chance = topseed::NoChance;

    fn seats(&self) -> usize {
        1
    }
    fn start(&self) -> (u8, bool) {
        (0, true)
    }
    fn turn(&self, &(steps, going): &(u8, bool)) -> topseed::Turn {
        if going && steps < 6 { topseed::Turn::Seat(0) } else { topseed::Turn::Over }
    }
    fn actions(&self, _: &(u8, bool), out: &mut Vec<bool>) {
        out.extend([false, true]);
    }
    fn play(&self, state: &mut (u8, bool), going: bool) {
        *state = (state.0 + 1, going);
    }
    fn score(&self, state: &(u8, bool), _: usize) -> f64 {
        self.0
            * match state {
                (1, false) => 10.0,
                (6, true) => 100.0,
                _ => 0.0,
            }
    }
    fn write_state(&self, state: &(u8, bool)) -> topseed::Value {
        topseed::json!(state)
    }
    fn read_state(&self, json: &topseed::Value) -> Result<(u8, bool), String> {
        topseed::serde_json::from_value(json.clone()).map_err(|error| error.to_string())
    }
}

#[test]
fn mcts_explores_whatever_the_scale_of_the_scores() {
    let means = [1.0 / 1024.0, 1.0, 1024.0].map(|unit| {
        let registry = Registry::new().game("patience", "", move |_| Ok(Patience(unit)));
        let tournament = Tournament::new("patience").registry(registry).agent("mcts:exploration=5");
        tournament.games(20).run().unwrap().standings[0].mean.unwrap() / unit
    });
    assert_eq!(means, [100.0; 3]);
}

#[test]
fn where_lower_is_better_a_forfeit_is_ranked_at_the_worst_cost() {
    #[derive(Clone)]
    struct Quitter;
    impl Agent<Twenty48> for Quitter {
        fn choose(
            &mut self,
            _: &Twenty48,
            _: &twenty48::State,
            _: &mut Context,
        ) -> Result<Direction, Fault> {
            Err(Fault::new("no"))
        }
    }
    let registry = Registry::new().agent("quitter", "", |_, _| Ok(Quitter));
    let tournament = Tournament::new("2048").registry(registry).agent("quitter").agent("random");
    let summary = tournament.set("lower_is_better", true).run().unwrap();
    assert_eq!(summary.standings[1].agent, "quitter");
    assert_eq!(summary.standings[1].mean, summary.standings[0].max);
}

#[test]
fn a_run_is_resumed_only_on_request_and_never_with_other_weights() {
    let folder = tempfile::tempdir().unwrap();
    let [config, weights, out] = ["c.toml", "w.txt", "out"].map(|name| folder.path().join(name));
    std::fs::write(&config, "game = 'connect4'\nagents = ['net:weights=w.txt', 'random']").unwrap();
    let registry = Registry::new().agent("net", "", |_, options| {
        options.file("weights", "")?;
        Ok(Watchful::default())
    });
    let tournament = Tournament::load(config).registry(registry).games(4).out(&out);
    let refusal = |tournament: Tournament| tournament.run().unwrap_err().to_string();
    assert!(refusal(tournament.clone()).contains("there is no file"));
    std::fs::write(&weights, "1").unwrap();
    tournament.clone().run().unwrap();
    assert!(refusal(tournament.clone()).contains("already holds a run"));
    assert_eq!(tournament.clone().games(6).resume().run().unwrap().games, 6);

    let stored = std::fs::read(out.join("results.csv")).unwrap();
    let _ = topseed::Check::from(tournament.clone()).compare("random", "random").run().unwrap();
    std::fs::write(&weights, "2").unwrap();
    assert!(refusal(tournament.clone().games(8).resume()).contains("w.txt is not the same"));
    assert_eq!(std::fs::read(out.join("results.csv")).unwrap(), stored);
    assert_eq!(tournament.overwrite().run().unwrap().games, 4);
}

#[test]
fn a_score_that_is_no_number_stops_the_run() {
    let run = |score| {
        let registry = Registry::new().game("foregone", "", move |_| Ok(Foregone(vec![score])));
        Tournament::new("foregone").registry(registry).games(2).run()
    };
    assert!(run(1.0).is_ok());
    assert!(run(f64::NAN).unwrap_err().to_string().contains("conformance::check"));
}

#[test]
fn an_agent_that_is_added_before_its_game_keeps_its_name_beside_the_general_ones() {
    #[derive(Clone)]
    struct Mine;
    impl Agent<Foregone> for Mine {
        fn choose(&mut self, _: &Foregone, _: &(), _: &mut Context) -> Result<u8, Fault> {
            Ok(0)
        }
    }
    let registry = Registry::new()
        .agent("random", "", |_, options| options.get("share", "", 0.5_f32).map(|_| Mine))
        .game("foregone", "", |_| Ok(Foregone(vec![1.0])));
    let tournament = Tournament::new("foregone").registry(registry);
    assert!(tournament.agent("random:share=0.1").agent("mcts").run().is_ok());
}

/// The built-in `lines`, by way of the registry, times a factor from a file.
fn with_scaled_lines() -> Registry {
    Registry::new().evaluator("scaled", "", |_: &Twenty48, options| {
        let factor: f64 = match options.file("factor", "")? {
            Some(path) => std::fs::read_to_string(path)?.parse().unwrap(),
            None => 1.0,
        };
        Ok(move |game: &Twenty48, state: &twenty48::State, seat: usize| {
            factor * game.evaluate(0, state, seat)
        })
    })
}

fn scores_of(games: &[PlayedGame], agent: &str) -> Vec<f64> {
    games.iter().filter(|game| game.agents[0] == agent).map(|game| game.scores[0]).collect()
}

#[test]
fn an_added_evaluator_plays_the_games_of_the_built_in_one_that_it_copies() {
    for kind in ["greedy:", "expectimax:depth=2,", "minimax:depth=2,", "mcts:simulations=20,"] {
        let tournament = Tournament::new("2048").registry(with_scaled_lines()).games(3);
        let (_, games) = tournament
            .agent(&format!("own={kind}eval=lines"))
            .agent(&format!("added={kind}eval=scaled"))
            .agent("montecarlo:playouts=2")
            .set("max_moves", 150)
            .run_with_games()
            .unwrap();
        assert_eq!(scores_of(&games, "own").len(), 3);
        assert_eq!(scores_of(&games, "own"), scores_of(&games, "added"), "{kind}");
    }
}

#[test]
fn an_evaluator_s_file_is_beside_the_config_and_watched_and_its_mistakes_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("a.toml", "game = '2048'\ngames = 2\nagents = ['me=greedy:eval=scaled,factor=f.txt']");
    let tournament =
        || Tournament::load(folder.path().join("a.toml")).registry(with_scaled_lines());
    let stored = || tournament().out(folder.path().join("run")).resume().run();
    write("f.txt", "2");
    assert_eq!(faults(&stored().unwrap(), "me"), 0);
    write("f.txt", "NaN");
    assert!(stored().unwrap_err().to_string().contains("its file f.txt is not the same"));
    assert_eq!(faults(&tournament().run().unwrap(), "me"), 2);
    for (spec, mistake) in [
        ("greedy:eval=scaeld", "did you mean `scaled`?"),
        ("greedy:eval=scaled,factr=1", "did you mean `factor`?"),
    ] {
        let error = tournament().agent(spec).run().unwrap_err().to_string();
        assert!(error.contains(mistake), "{error}");
    }
    let other_game = Tournament::new("connect4").registry(with_scaled_lines());
    let error = other_game.agent("greedy:eval=scaled").agent("random").run().unwrap_err();
    assert!(error.to_string().contains("no evaluator `scaled`"), "{error}");
}

/// Reads a file before each move, and then asks a search.
#[derive(Clone)]
struct Wrapper {
    search: Lookahead<Twenty48>,
    file: String,
}

impl Agent<Twenty48> for Wrapper {
    fn choose(
        &mut self,
        game: &Twenty48,
        state: &twenty48::State,
        context: &mut Context,
    ) -> Result<Direction, Fault> {
        std::fs::metadata(&self.file)?;
        self.search.choose(game, state, context)
    }
}

#[test]
fn a_search_can_be_wrapped_with_any_evaluator_and_an_io_error_is_a_forfeit() {
    let registry = with_scaled_lines()
        .agent("wrapper", "", |game, options| {
            let file = options.get("file", "", ".".to_owned())?;
            Ok(Wrapper { search: Lookahead::expectimax(game, options)?, file })
        })
        .agent("scorer", "", |game, options| {
            Ok(Greedy::new(game, options)?.with_evaluator(Twenty48::score))
        });
    let (_, games) = Tournament::new("2048")
        .registry(registry)
        .agent("plain=expectimax:depth=1")
        .agent("wrapped=wrapper:depth=1,eval=scaled")
        .agent("lost=wrapper:file=/no/such/file")
        .agent("scorer")
        .agent("score=greedy:eval=score")
        .games(2)
        .run_with_games()
        .unwrap();
    assert_eq!(scores_of(&games, "plain"), scores_of(&games, "wrapped"));
    assert_eq!(scores_of(&games, "scorer"), scores_of(&games, "score"));
    assert_ne!(scores_of(&games, "scorer"), scores_of(&games, "plain"));
    for game in &games {
        assert_eq!(game.faults[0].as_deref(), (game.agents[0] == "lost").then_some("crash"));
    }
}

#[test]
fn the_games_and_the_summary_are_the_same_in_memory_in_a_folder_and_read_back() {
    for (game, agent) in [
        ("2048:size=3", "greedy"),
        ("connect4", "unreliable"),
        ("kuhn", "greedy"),
        ("pig:seats=3,target=20", "greedy"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let tournament = tournament().set("game", game).agent(agent).agent("random");
        let (summary, games) = tournament.clone().run_with_games().unwrap();
        assert!(games.iter().map(|game| game.id).eq(0..summary.games));
        if summary.seats == 2 {
            let is_won = |game: &&PlayedGame| game.winner.is_some_and(|w| game.agents[w] == agent);
            let wins = games.iter().filter(is_won).count() as u64;
            assert_eq!(wins, summary.standing(agent).unwrap().wins);
        }

        let stored = tournament.out(folder.path());
        stored.clone().games(12).run().unwrap();
        let (summary, resumed) = stored.resume().run_with_games().unwrap();
        assert_eq!(resumed, games);
        let json = std::fs::read_to_string(folder.path().join("summary.json")).unwrap();
        let read: Summary = serde_json::from_str(&json).unwrap();
        assert_eq!(serde_json::to_string_pretty(&read).unwrap(), json.trim_end());
        assert_eq!(read, summary);
    }
}

#[test]
fn the_first_release_s_summaries_are_read_and_a_later_format_is_refused() {
    let solo = include_str!("data/format-1/solo/summary.json");
    let summary: Summary = serde_json::from_str(solo).unwrap();
    assert!(summary.seats == 1 && summary.standings[0].mean.is_some());
    let summary: Summary =
        serde_json::from_str(include_str!("data/format-1/versus/summary.json")).unwrap();
    assert!(summary.seats == 2 && summary.standings[0].elo.is_some());
    let later = solo.replace("\"format\": 1", "\"format\": 9");
    let error = serde_json::from_str::<Summary>(&later).unwrap_err();
    assert!(error.to_string().contains("format 9"), "{error}");
}

#[test]
fn a_line_up_may_come_before_its_game_but_not_without_it() {
    let registry = Registry::new().lineup("fuor", &["random", "greedy"]);
    let add = |name| registry.clone().game(name, "", |_| Ok(Connect4::default()));
    let summary = Tournament::new("fuor").registry(add("fuor")).games(2).run().unwrap();
    assert!(summary.standings.len() == 2 && summary.standing("greedy").is_some());
    let error = Tournament::new("four").registry(add("four")).run().unwrap_err().to_string();
    assert!(error.contains("lineup: unknown game `fuor`; did you mean `four`?"), "{error}");
}

#[test]
fn a_game_s_file_is_beside_the_config_and_a_changed_one_is_not_resumed() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let registry = Registry::new().game("mapped", "", |options| {
        let rules = std::fs::read_to_string(options.file("map", "")?.unwrap_or_default())?;
        Twenty48::new(&mut Options::parse(&rules)?)
    });
    write("a.toml", "game = 'mapped:map=map.txt'\ngames = 2\nagents = ['random']");
    let tournament = Tournament::load(folder.path().join("a.toml")).registry(registry);
    let resume = || tournament.clone().out(folder.path().join("run")).resume();
    write("map.txt", "size=2");
    resume().run().unwrap();
    assert_eq!(resume().games(3).run().unwrap().games, 3);
    write("map.txt", "size=3");
    let error = resume().games(4).run().unwrap_err().to_string();
    assert!(error.contains("the game's file map.txt has changed"), "{error}");
    // Outside the config, a path is relative to the current folder.
    let error = tournament.set("game", "mapped:map=map.txt").run().unwrap_err().to_string();
    assert!(error.contains("there is no file map.txt"), "{error}");
}

#[test]
fn a_secret_in_a_game_s_options_reaches_the_game_and_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let registry = Registry::new().game("remote", "", |options| {
        let key = options.get("api_key", "", String::from("sesame-0"))?;
        assert!(key.starts_with("sesame-"), "{key}");
        Twenty48::new(&mut Options::parse("size=2")?)
    });
    let [config, out] = ["a.toml", "run"].map(|name| folder.path().join(name));
    for (key, games) in [("sesame-1234", 2), ("sesame-5678", 3)] {
        std::fs::write(&config, format!("game = 'remote:api_key={key}'\nagents = ['random']"))
            .unwrap();
        let tournament = Tournament::load(&config).registry(registry.clone());
        assert_eq!(tournament.games(games).out(&out).resume().run().unwrap().games, games);
    }
    let mut paths = vec![out];
    while let Some(path) = paths.pop() {
        paths.extend(path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()));
        let text = std::fs::read_to_string(&path).unwrap_or_default();
        assert!(!text.contains("sesame"), "{path:?}");
    }
}
