//! Insufficient material. A loss on time is a draw if the other side has too few pieces to mate.

/// Whether any series of legal moves could end with `seat` giving mate.
pub fn can_mate(fen: &str, seat: usize) -> bool {
    // Each piece but the kings: whether it is this seat's, its letter, and its square's colour.
    let mut pieces = Vec::new();
    for (rank, row) in (0..).zip(fen.split(' ').next().unwrap_or("").split('/')) {
        let mut file = 0;
        for letter in row.chars() {
            if letter.is_alphabetic() && !letter.eq_ignore_ascii_case(&'k') {
                let is_own = letter.is_uppercase() == (seat == 0);
                pieces.push((is_own, letter.to_ascii_lowercase(), (rank + file) % 2));
            }
            file += letter.to_digit(10).unwrap_or(1);
        }
    }
    let (own, others): (Vec<_>, Vec<_>) = pieces.into_iter().partition(|piece| piece.0);
    match own[..] {
        [] => false,
        // The king must be hemmed in by a piece of its own that can't take the knight.
        [(_, 'n', _)] => others.iter().any(|&(_, letter, _)| letter != 'q'),
        [(_, _, colour), ..] if own.iter().all(|&piece| piece == (true, 'b', colour)) => {
            let blocks =
                |letter, square| matches!(letter, 'p' | 'n') || letter == 'b' && square != colour;
            others.iter().any(|&(_, letter, square)| blocks(letter, square))
        }
        _ => true,
    }
}

#[test]
fn a_lone_minor_piece_mates_only_with_the_other_sides_help() {
    for (pieces, white, black) in [
        ("6k1/8/8/8/8/8/3Q4/K7", true, false),
        ("6kn/8/8/8/8/8/3Q4/K7", true, false),
        ("6kn/8/8/8/8/8/3R4/K7", true, true),
        ("6kb/8/8/8/8/8/3R4/K7", true, false),
        ("6kb/8/8/8/8/8/3P4/K7", true, true),
        ("6kb/8/8/8/8/8/2B5/K7", true, true),
        ("6kb/8/8/8/8/8/1BR5/K7", true, false),
    ] {
        assert_eq!([0, 1].map(|seat| can_mate(pieces, seat)), [white, black], "{pieces}");
    }
}
