//! The `lines` evaluator: a board is worth the sum of its rows and columns.
//!
//! Values are whole numbers, so that sums are exact and ties don't depend on the order of adding.

use std::hint::select_unpredictable;
use std::sync::OnceLock;

use multiversion::multiversion;

use super::grid::{Grid, empty_cells, reversed, transposed, with_size};
use super::line::{BYTES, Ranks, bits, slide_lines};
use super::packed::{Packed, SLIDES, Slid, nibbles};

/// A lost 4×4 board. Live ones are held above it, which only a jumble of huge tiles needs. Much lower,
/// and a deep search would wreck its board to dodge a risk of one in ten thousand.
const LOST: i32 = -600_000;
const LINE_LIMIT: i32 = (1 << 27) - 1;

/// The value of a lost board. Other sizes reach other tiles, and take one below any sum of lines.
#[inline]
pub fn lost(size: usize) -> f64 {
    if size == 4 { LOST.into() } else { -1e10 }
}

/// For the lines along an edge, then for the inner ones: the weights of an empty cell, of a merge,
/// of disorder and its power, and of the tiles' mass and its power.
#[derive(Clone, Copy, Debug)]
pub struct Weights(pub [[f64; 6]; 2]);

impl Weights {
    /// Found by `examples/tune_2048.rs`, as `docs/performance.md` describes.
    pub const TUNED: Self =
        Self([[236.0, 752.0, 16.8, 3.16, 6.97, 3.28], [327.0, 803.0, 53.6, 2.8, 15.2, 2.76]]);
}

/// One kind of line's weights, with the powers of every rank worked out.
#[derive(Clone, Debug)]
struct LineWeights {
    /// What a cell adds by its rank, and what it adds if the tile before it is the same.
    cell: [[f64; 2]; 64],
    /// A rank's height and its negative, so that rises and falls are summed as one vector.
    height: [[f64; 2]; 64],
}

impl LineWeights {
    fn new([empty, merge, disorder, disorder_power, mass, mass_power]: [f64; 6]) -> Self {
        let curve =
            |weight: f64, power| std::array::from_fn(|rank| weight * libm::pow(rank as f64, power));
        let mut cell = curve(mass, mass_power).map(|mass: f64| [-mass, merge - mass]);
        cell[0] = [empty; 2];
        Self { cell, height: curve(disorder, disorder_power).map(|height| [height, -height]) }
    }

    #[inline(always)]
    fn value<const N: usize>(&self, ranks: [u8; N]) -> i32 {
        let ranks = ranks.map(|rank| usize::from(rank) % 64);
        let (mut value, mut last_tile) = (0.0, 0);
        for rank in ranks {
            value += self.cell[rank][usize::from(rank == last_tile)];
            last_tile = select_unpredictable(rank == 0, last_tile, rank);
        }
        let mut climbs = [0.0; 2];
        for pair in ranks.windows(2) {
            for (way, climb) in climbs.iter_mut().enumerate() {
                let step = self.height[pair[1]][way] - self.height[pair[0]][way];
                *climb += if step > 0.0 { step } else { 0.0 };
            }
        }
        let [rises, falls] = climbs;
        ((value - if rises < falls { rises } else { falls }) as i32).clamp(-LINE_LIMIT, LINE_LIMIT)
    }
}

/// The values of longer lines are worked out each time, since their table would be too large.
const LONGEST_IN_A_TABLE: usize = 5;

/// Which weights the row or column with this index takes.
#[inline(always)]
fn kind<const N: usize>(index: usize) -> usize {
    usize::from(index != 0 && index != N - 1)
}

#[derive(Clone, Debug)]
pub struct LinesEvaluator {
    kinds: [LineWeights; 2],
    /// By the length of their lines. Each is built on first use, which keeps start-up quick.
    tables: [OnceLock<Vec<[i32; 2]>>; LONGEST_IN_A_TABLE + 1],
}

impl LinesEvaluator {
    pub fn new(Weights(weights): Weights) -> Self {
        Self { kinds: weights.map(LineWeights::new), tables: Default::default() }
    }

    #[inline(always)]
    fn table<const N: usize>(&self) -> LineTable<'_, N> {
        let ranks = |line: usize| std::array::from_fn(|place| (line >> (4 * place)) as u8 & 15);
        let values = |line| self.kinds.each_ref().map(|kind| kind.value::<N>(ranks(line)));
        let table = self.tables[N].get_or_init(|| (0..1 << (4 * N)).map(values).collect());
        LineTable(&table[..1 << (4 * N)])
    }

    pub fn of_grid(&self, grid: &Grid) -> f64 {
        let total = with_size!(grid.size(), N => {
            let rows = grid.rows::<N>();
            self.of_lines(rows).iter().chain(&self.of_lines(transposed(rows))).sum::<i64>()
        });
        (total as f64).max(lost(grid.size()) + 1.0)
    }

    /// The value of the row or column of a grid that has this index.
    #[inline(always)]
    fn of_line<const N: usize>(&self, index: usize, line: u64) -> i64 {
        if N <= LONGEST_IN_A_TABLE && line & (0xf0 * BYTES) == 0 {
            return self.table::<N>().of_line(index, nibbles::<N>(line) as usize).into();
        }
        let ranks = std::array::from_fn(|place| (line >> (8 * place)) as u8);
        self.kinds[kind::<N>(index)].value::<N>(ranks).into()
    }

    #[inline(always)]
    fn of_lines<const N: usize>(&self, lines: [u64; N]) -> [i64; N] {
        let mut values = [0; N];
        for (index, value) in values.iter_mut().enumerate() {
            *value = self.of_line::<N>(index, lines[index]);
        }
        values
    }

    /// [`after_next_move`](Self::after_next_move) for a grid. It sums in the same order as the
    /// plain rules, so the result is identical. None if every spawn ends the game.
    pub fn after_next_move_on_grid(&self, grid: &Grid) -> Option<f64> {
        with_size!(grid.size(), N => {
            let rows = grid.rows::<N>();
            if let Some(board) = Packed::from_rows(rows) {
                let moves = NextMoves::new(self.table(), board);
                mean_over_spawns(rows, #[inline(always)] |tile, row, column| {
                    let best = moves.best(row, column, tile as u16 + 1);
                    if best == NO_MOVE { i64::MIN } else { best.into() }
                })
            } else {
                let (by_row, by_column) = (after_spawns(self, rows), after_spawns(self, transposed(rows)));
                mean_over_spawns(rows, |tile, row, column| {
                    by_row[tile][row][column].max(by_column[tile][column][row])
                })
            }
        })
    }

    /// By tile, row and column of a spawn: the value after the better of up and down, or `i64::MIN`
    /// if neither is legal. Only the lines that differ from those without the spawn are valued.
    ///
    /// A *gap* is a stretch of empty cells in a column. All spawns in it slide to the same place, so
    /// only one is tried. The columns slide independently, so each tries one of its gaps at once.
    #[inline(always)]
    fn after_spawns<const N: usize>(&self, rows: [u64; N]) -> [[[i64; N]; N]; 2] {
        let mut best = [[[i64::MIN; N]; N]; 2];
        let columns = transposed(rows);
        for is_down in [false, true] {
            let plain = slide_columns(rows, is_down);
            let (row_values, column_values) =
                (self.of_lines(plain), self.of_lines(transposed(plain)));
            let total: i64 = row_values.iter().chain(&column_values).sum();
            let moved = differing_cells(rows, plain);
            let mut untried = !differing_cells(rows, [0; N]) & all_cells::<N>();
            while untried != 0 {
                let (spawns, gaps) = first_gaps(untried);
                untried ^= gaps;
                for (best, rank) in best.iter_mut().zip([1, 2]) {
                    let spawned = |row: usize| rows[row] | ((spawns >> row & BYTES) * rank);
                    let slid = slide_columns(std::array::from_fn(spawned), is_down);
                    let (slid_columns, differs) = (transposed(slid), differing_cells(slid, plain));
                    for column in bits(spawns).map(|bit| bit / 8 % N) {
                        let (mask, after) = (255u64 << (8 * column), slid_columns[column]);
                        let mut value =
                            total - column_values[column] + self.of_line::<N>(column, after);
                        for row in bits(differs & mask).map(|bit| bit % 8 % N) {
                            value += self.of_line::<N>(row, mask.choose(slid[row], plain[row]))
                                - row_values[row];
                        }
                        for (row, best) in best.iter_mut().enumerate() {
                            let before = columns[column] | rank << (8 * row);
                            let is_legal = (moved & !mask != 0) | (before != after);
                            let counts = is_legal & (gaps >> (8 * column + row) & 1 != 0);
                            let value = select_unpredictable(counts, value, i64::MIN);
                            best[column] = best[column].max(value);
                        }
                    }
                }
            }
        }
        best
    }

    #[inline]
    pub fn of_packed(&self, board: Packed) -> f64 {
        let table = self.table();
        f64::from((table.of_rows(board) + table.of_rows(board.transposed())).max(LOST + 1))
    }

    /// The mean, over the spawns, of the value after the best move.
    pub fn after_next_move(&self, board: Packed) -> f64 {
        let moves = NextMoves::new(self.table(), board);
        let (mut empty, mut cells, mut totals) = (board.empty_cells(), 0.0, [0.0; 2]);
        while empty != 0 {
            let cell = empty.trailing_zeros() as usize;
            let (row, column) = (cell / 4 % 4, cell % 4);
            for (total, rank) in totals.iter_mut().zip([1, 2]) {
                let best = moves.best(row, column, rank);
                *total += f64::from(if best == NO_MOVE { LOST } else { best.max(LOST + 1) });
            }
            cells += 1.0;
            empty &= empty - 1;
        }
        (0.9 * totals[0] + 0.1 * totals[1]) / cells
    }
}

/// [`LinesEvaluator::after_spawns`], compiled for the machine.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn after_spawns<const N: usize>(lines: &LinesEvaluator, rows: [u64; N]) -> [[[i64; N]; N]; 2] {
    lines.after_spawns(rows)
}

/// The mean of `best`, which gives the value after a spawn by its tile, row and column, or
/// `i64::MIN` if it ends the game. None if every spawn does.
#[inline(always)]
fn mean_over_spawns<const N: usize>(
    rows: [u64; N],
    best: impl Fn(usize, usize, usize) -> i64,
) -> Option<f64> {
    let empty = empty_cells(rows);
    let share = 1.0 / f64::from(empty.count_ones());
    let (mut mean, mut goes_on) = (0.0, false);
    for (row, column) in bits(empty).map(|cell| (cell / N % N, cell % N)) {
        for (tile, probability) in [0.9 * share, 0.1 * share].into_iter().enumerate() {
            let best = best(tile, row, column);
            let is_live = best != i64::MIN;
            mean += probability * if is_live { (best as f64).max(lost(N) + 1.0) } else { lost(N) };
            goes_on |= is_live;
        }
    }
    goes_on.then_some(mean)
}

/// A set of cells has a byte for each column, and in that a bit for each row.
#[inline(always)]
fn all_cells<const N: usize>() -> u64 {
    (BYTES >> (64 - 8 * N)) * ((1 << N) - 1)
}

/// The set of the cells in which two boards differ.
#[inline(always)]
fn differing_cells<const N: usize>(one: [u64; N], other: [u64; N]) -> u64 {
    (0..N).fold(0, |cells, row| cells | (!one[row].same(other[row]) & BYTES) << row)
}

/// Of each column's cells in a set: the top one, and the stretch that begins with it.
#[inline(always)]
fn first_gaps(cells: u64) -> (u64, u64) {
    let by_column = |pick: fn(u8) -> u8| u64::from_le_bytes(cells.to_le_bytes().map(pick));
    let tops = by_column(|own| own & own.wrapping_neg());
    (tops, by_column(|own| own & !own.wrapping_add(own & own.wrapping_neg())))
}

#[inline(always)]
fn slide_columns<const N: usize>(rows: [u64; N], is_down: bool) -> [u64; N] {
    let slid = slide_lines(if is_down { reversed(rows) } else { rows }, |_, _| {});
    if is_down { reversed(slid) } else { slid }
}

const NO_MOVE: i32 = i32::MIN;

/// The values of every line of `N` cells, by its ranks of four bits each.
#[derive(Clone, Copy)]
struct LineTable<'a, const N: usize>(&'a [[i32; 2]]);

impl<const N: usize> LineTable<'_, N> {
    #[inline(always)]
    fn of_line(self, index: usize, line: usize) -> i32 {
        self.0[line % (1 << (4 * N))][kind::<N>(index)]
    }

    #[inline(always)]
    fn of_rows(self, board: Packed<N>) -> i32 {
        (0..N).zip(board.rows()).map(|(index, row)| self.of_line(index, row.into())).sum()
    }
}

/// A row stood on end as the first column of a board.
#[inline(always)]
fn upright(row: u16) -> u64 {
    let bytes = (u64::from(row) | u64::from(row) << 24) & 0x0000_00ff_0000_00ff;
    (bytes | bytes << 12) & 0x000f_000f_000f_000f
}

/// The moves that follow a bitboard's spawn.
///
/// A spawn changes one row and one column. The other lines are slid and valued once, and each
/// spawn only patches those results.
struct NextMoves<'a, const N: usize>([AxisMoves<'a, N>; 2]);

impl<'a, const N: usize> NextMoves<'a, N> {
    #[inline(always)]
    fn new(table: LineTable<'a, N>, board: Packed<N>) -> Self {
        Self([AxisMoves::new(table, board), AxisMoves::new(table, board.transposed())])
    }

    /// The value after this spawn and the best move, or [`NO_MOVE`].
    #[inline(always)]
    fn best(&self, row: usize, column: usize, rank: u16) -> i32 {
        self.0[0].best(row, rank << (4 * column)).max(self.0[1].best(column, rank << (4 * row)))
    }
}

/// The two moves along a board's rows.
struct AxisMoves<'a, const N: usize> {
    table: LineTable<'a, N>,
    slides: &'a [Slid; 1 << 16],
    rows: [u16; 4],
    /// For each move and each row, what the other three rows come to.
    others: [[OtherRows; 4]; 2],
}

#[derive(Clone, Copy, Default)]
struct OtherRows {
    /// The slid rows, transposed.
    columns: u64,
    value: i32,
    moved: bool,
}

impl<'a, const N: usize> AxisMoves<'a, N> {
    #[inline(always)]
    fn new(table: LineTable<'a, N>, board: Packed<N>) -> Self {
        let (slides, rows) = (&**SLIDES, board.rows());
        let mut others = [[OtherRows::default(); 4]; 2];
        for (way, others) in others.iter_mut().enumerate() {
            let (mut columns, mut values, mut moved) = (0, [0; 4], 0u8);
            for line in 0..N {
                let slid = slides[usize::from(rows[line])].row::<N>(way == 1);
                columns |= upright(slid) << (4 * line);
                values[line] = table.of_line(line, slid.into());
                moved |= u8::from(slid != rows[line]) << line;
            }
            for line in 0..N {
                others[line] = OtherRows {
                    columns: columns & !(upright(u16::MAX) << (4 * line)),
                    value: values.iter().sum::<i32>() - values[line],
                    moved: moved & !(1 << line) != 0,
                };
            }
        }
        Self { table, slides, rows, others }
    }

    /// The value after the better move, once `tile` is added to a row.
    #[inline(always)]
    fn best(&self, line: usize, tile: u16) -> i32 {
        let (table, row) = (self.table, self.rows[line] | tile);
        let after = |way: usize| {
            let slid = self.slides[usize::from(row)].row::<N>(way == 1);
            let others = &self.others[way][line];
            let columns = Packed(others.columns | upright(slid) << (4 * line));
            let value = others.value + table.of_line(line, slid.into()) + table.of_rows(columns);
            select_unpredictable(others.moved | (slid != row), value, NO_MOVE)
        };
        after(0).max(after(1))
    }
}
