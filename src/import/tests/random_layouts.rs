//! Known games, written in random layouts with extra columns. Each file is read exactly, or refused.

use topseed_games::Rng;

use super::Imported;

const NAMES: [&str; 4] = ["oak", "Elm 2", "ash-v1.5", "Ægir"];

/// A heading, and a cell for each row.
type WrittenColumn = (String, Vec<String>);

fn pick<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
    all[rng.below(all.len())]
}

fn column(heading: &str, rows: usize, cell: impl FnMut(usize) -> String) -> WrittenColumn {
    (heading.into(), (0..rows).map(cell).collect())
}

/// The table, and each game as its players and the points of the one that is earlier in the alphabet.
fn duels(rng: &mut Rng, rows: usize) -> (Vec<WrittenColumn>, Vec<String>) {
    let game = |_| {
        let first = rng.below(4);
        ([NAMES[first], NAMES[(first + 1 + rng.below(3)) % 4]], rng.below(3))
    };
    let games = Vec::from_iter((0..rows).map(game));
    let seats = [
        ["white", "black"],
        ["first", "second"],
        ["player1", "player2"],
        ["model_a", "model_b"],
        ["home", "away"],
        ["agent", "opponent"],
        ["red", "blue"],
    ];
    let seats = pick(rng, &seats);
    let mut columns =
        Vec::from_iter([0, 1].map(|seat| column(seats[seat], rows, |at| games[at].0[seat].into())));
    let by_result =
        |heading: &str, cells: [&str; 3]| column(heading, rows, |at| cells[games[at].1].into());
    columns.extend(match rng.below(4) {
        0 => {
            let notations = [
                ["0", "0.5", "1"],
                ["0-1", "1/2-1/2", "1-0"],
                ["loss", "draw", "win"],
                ["-1", "0", "1"],
            ];
            vec![by_result(pick(rng, &["result", "outcome"]), pick(rng, &notations))]
        }
        1 => vec![column("winner", rows, |at| {
            [games[at].0[1], "draw", games[at].0[0]][games[at].1].into()
        })],
        2 => vec![by_result("winner", [seats[1], "tie", seats[0]])],
        _ => [["3", "5", "8"], ["7", "5", "2"]]
            .iter()
            .zip(seats)
            .map(|(cells, seat)| by_result(&format!("{seat}_score"), *cells))
            .collect(),
    });
    let truth = games.iter().map(|&(names, result)| duel(names, result as f64 / 2.0));
    (columns, truth.collect())
}

fn duel([one, other]: [&str; 2], points: f64) -> String {
    if one < other { format!("{one}/{other} {points}") } else { duel([other, one], 1.0 - points) }
}

fn solos(rng: &mut Rng, deals: usize) -> (Vec<WrittenColumn>, Vec<String>) {
    let scores =
        Vec::from_iter((0..4 * deals).map(|_| (rng.below(2000) as f64 / 4.0 - 99.0).to_string()));
    let deal = pick(rng, &["seed", "deal", "instance"]);
    let columns = if rng.below(3) == 0 {
        let agents =
            (0..4).map(|agent| column(NAMES[agent], deals, |at| scores[4 * at + agent].clone()));
        agents.chain([column(deal, deals, |at| at.to_string())]).collect()
    } else {
        vec![
            column(pick(rng, &["agent", "bot", "algorithm"]), 4 * deals, |at| NAMES[at % 4].into()),
            column(deal, 4 * deals, |at| (at / 4).to_string()),
            column(pick(rng, &["score", "reward", "return"]), 4 * deals, |at| scores[at].clone()),
        ]
    };
    (
        columns,
        scores.iter().enumerate().map(|(at, score)| format!("{} {score}", NAMES[at % 4])).collect(),
    )
}

fn extra(rng: &mut Rng, kind: usize, rows: usize) -> WrittenColumn {
    let heading = ["date", "seconds", "notes", "moves", "machine", "size", "points", "n"][kind];
    column(heading, rows, |at| match kind {
        0 => format!("2026-03-{:02}", 1 + at / 9),
        2 => pick(rng, &["", "", "close, tense", "see log"]).into(),
        4 => pick(rng, &["node-a", "node-b"]).into(),
        _ => (1 + rng.below(90)).to_string(),
    })
}

fn save(rng: &mut Rng, columns: &[WrittenColumn]) -> Vec<u8> {
    let rows = 0..columns[0].1.len();
    if rng.below(4) == 0 {
        let record = |at: usize| {
            serde_json::Map::from_iter(
                columns.iter().map(|(key, cells)| (key.clone(), cells[at].clone().into())),
            )
        };
        let records =
            Vec::from_iter(rows.map(|at| serde_json::Value::from(record(at)).to_string()));
        let (before, between, after) =
            pick(rng, &[("", "\n", "\n"), ("[", ",\n", "]"), ("{\"games\": [", ",", "]}")]);
        return [before, &records.join(between), after].concat().into();
    }
    let (separator, end) = (pick(rng, &[",", ";", "\t", "|"]), pick(rng, &["\n", "\r\n"]));
    let has_commas = separator == ";" && rng.below(2) == 0;
    let cell = |cell: &str| match cell.parse::<f64>() {
        Ok(_) if has_commas => cell.replace('.', ","),
        _ if cell.contains(separator) => format!("\"{cell}\""),
        _ => cell.into(),
    };
    let is_upper = rng.below(2) == 0;
    let heading = |(key, _): &WrittenColumn| {
        if is_upper && !NAMES.contains(&&**key) { key.to_uppercase() } else { key.clone() }
    };
    let mut lines = Vec::from_iter(
        pick(rng, &[&[][..], &["Spring league", ""], &["Exported, in full"]])
            .iter()
            .map(|&line| line.to_owned()),
    );
    lines.push(Vec::from_iter(columns.iter().map(heading)).join(separator));
    lines.extend(
        rows.map(|at| Vec::from_iter(columns.iter().map(|own| cell(&own.1[at]))).join(separator)),
    );
    let text = lines.join(end) + end;
    match rng.below(3) {
        0 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        1 => encoding_rs::WINDOWS_1252.encode(&text).0.into(),
        _ => text.into(),
    }
}

#[test]
fn known_games_in_a_random_layout_are_read_exactly_or_refused() {
    const FILES: u64 = 400;
    let mut read = 0;
    for seed in 0..FILES {
        let rng = &mut Rng::new(seed);
        let size = 12 + rng.below(20);
        let (mut columns, mut truth) =
            if seed % 2 == 0 { duels(rng, size) } else { solos(rng, size) };
        let rows = columns[0].1.len();
        let kinds = Vec::from_iter((0..8).filter(|_| rng.below(5) == 0));
        columns.extend(kinds.into_iter().map(|kind| extra(rng, kind, rows)));
        rng.shuffle(&mut columns);
        let file = save(rng, &columns);
        let Ok(imported) = Imported::default().read(&file) else { continue };
        let mut games = imported.each(|game| {
            match Vec::from_iter(game.agents().map(|id| imported.roster.name(id)))[..] {
                [one, other] => duel([one, other], game.value(0)),
                ref names => format!("{} {}", names.join("/"), game.value(0)),
            }
        });
        games.sort();
        truth.sort();
        assert!(
            games == truth,
            "seed {seed}: {}",
            String::from_utf8_lossy(&file[..300]).replace('\0', "")
        );
        read += 1;
    }
    assert!(read > FILES * 2 / 3, "only {read} files were read");
}
