use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::Imported;

const SAMPLES: &[&str] = &[
    "id,deal,agent,score,moves,end,fault,trace,max_tile\n0,0,é,1.5,3,over,,t0,4\n1,0,b,2,3,cap,,,8\n",
    "Title\nwhite;black;result;seed\na;\"b;c\";0,5;x\n\"b;c\";a;1-0;x\nTotal;;1,5\n",
    "p1\tp2\tscore1\tscore2\na\tb\t1.234,5\t7\nb\ta\t1\t1\n",
    "[White \"é\"]\n[Black \"b\"]\n[Result \"1-0\"]\n\n1. e4 {book} 1-0\n\n[Round \"1\"]\n\
     [White \"b\"]\n[Black \"é\"]\n[Result \"0-1\"]\n\n{a\nb} 0-1\n",
    "seed,env,a1,b1\n1,x,2,3\n2,y,,4\n",
    "p1,p2,p3,rank1,rank2,rank3,white\na,b,c,1,2,2,a\na,b,,2,1,,b\n",
    "p1,p2,white,games,score1,score2,winner\na,b,b,1,2,1,a\na,b,a,4,2.5,1.5,a\n",
    "{\"games\":[{\"agents\":[\"a\",\"b\"],\n\"scores\":[1,2]}]}",
    "{\"players\":[\"a\",\"b\"],\"ranks\":[0,1],\"errors\":[0,1],\"test_data\":{\"seed\":1}}\n",
];
const PIECES: &[&str] = &[
    "", "\"", "\\", "\\é", ",", ";", "\t", "\n", "\r", "{", "}", "[", "]", " ", "\0", "é", "🐙",
    "\u{feff}", "\u{a0}", "-", ".", "'", "*", "1", "E+99", "a", "B", "sep=", "#",
];

fn reads_soundly_or_is_refused(file: &[u8]) {
    for start in [Imported::default(), Imported::pairing()] {
        let imported = match start.read(file) {
            Ok(imported) => imported,
            Err(error) => return assert!(error.to_string().starts_with("f:"), "{error}"),
        };
        assert!(!imported.rows.is_empty());
        for row in &imported.rows {
            assert!(row.value(0).is_finite() || row.is_forfeit());
            assert!(row.is_solo() || row.agents().any(|agent| agent != row.seats[0].agent));
            assert!(row.seats.len() != 2 || [0.0, 0.5, 1.0].contains(&row.value(0)));
            assert!(row.agents().all(|agent| usize::from(agent) < imported.roster.agents().len()));
            assert_eq!(row.metrics.len(), imported.roster.metrics.len());
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_bytes_cause_a_panic(
        start in select(vec![&b""[..], b"\xff\xfe", b"agent,score\n", b"[White \"a\"]"]),
        bytes in prop::collection::vec(any::<u8>(), 0..60),
    ) {
        reads_soundly_or_is_refused(&[start, &bytes].concat());
    }

    #[test]
    fn no_damage_to_a_file_causes_a_panic(
        sample in select(SAMPLES),
        edits in prop::collection::vec((any::<Index>(), 0..3usize, select(PIECES)), 1..5),
        cut in prop::option::weighted(0.3, any::<Index>()),
    ) {
        let mut file = sample.as_bytes().to_vec();
        for (place, removed, piece) in edits {
            let start = place.index(file.len());
            file.splice(start..file.len().min(start + removed), piece.bytes());
        }
        file.truncate(cut.map_or(file.len(), |cut| cut.index(file.len())));
        reads_soundly_or_is_refused(&file);
    }
}
