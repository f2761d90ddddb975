//! Finding a free place for a point's label, which plotters leaves to its users.

use std::ops::Range;

use super::axes::Pixel;
use super::px;

const HEIGHT: i32 = px(14.0);

/// What is on a plot so far.
pub struct LabelPlacer {
    across: Range<i32>,
    down: Range<i32>,
    marks: Vec<Pixel>,
    taken: Vec<Rect>,
    /// Points along lines, which a label may cross if it must.
    lines: Vec<Pixel>,
}

/// Where a label goes, as offsets from its mark.
pub struct PlacedLabel {
    pub centre: Pixel,
    /// The line to a label that is not beside its mark.
    pub leader: Option<[Pixel; 2]>,
}

#[derive(Clone, Copy)]
struct Rect {
    centre: Pixel,
    width: i32,
    height: i32,
}

impl Rect {
    fn overlaps(self, other: Self) -> bool {
        2 * (self.centre.0 - other.centre.0).abs() < self.width + other.width
            && 2 * (self.centre.1 - other.centre.1).abs() < self.height + other.height
    }

    fn distance(self, (x, y): Pixel) -> i32 {
        let across = ((x - self.centre.0).abs() - self.width / 2).max(0);
        let down = ((y - self.centre.1).abs() - self.height / 2).max(0);
        f64::from(across).hypot(down.into()) as i32
    }
}

impl LabelPlacer {
    pub fn within((across, down): (Range<i32>, Range<i32>)) -> Self {
        Self { across, down, marks: Vec::new(), taken: Vec::new(), lines: Vec::new() }
    }

    pub fn keep_clear(&mut self, centre: Pixel, width: i32, height: i32) {
        self.taken.push(Rect { centre, width, height });
    }

    pub fn avoid_mark(&mut self, centre: Pixel) {
        self.marks.push(centre);
        self.keep_clear(centre, px(12.0), px(12.0));
    }

    pub fn avoid_line(&mut self, from: Pixel, to: Pixel) {
        let across = to.0 - from.0;
        let down = to.1 - from.1;
        let steps = 1 + across.abs().max(down.abs()) / px(5.0);
        let along =
            (0..=steps).map(|step| (from.0 + across * step / steps, from.1 + down * step / steps));
        self.lines.extend(along);
    }

    /// Takes a place for a label of this width: beside its `mark` where no other is as near, or else
    /// further off, with a line to it.
    pub fn place(&mut self, mark: Pixel, width: i32) -> Option<PlacedLabel> {
        let is_own = |place: Rect| self.rivals(place, mark) <= 1;
        let is_clear =
            |place: Rect| self.marks.iter().all(|&other| place.distance(other) > px(10.0));
        let beside = self.best_place(mark, width, 0, &is_own);
        let away = || {
            [px(16.0), px(32.0)]
                .into_iter()
                .find_map(|gap| self.best_place(mark, width, gap, &is_clear))
        };
        let best = beside.or_else(away)?;
        self.taken.push(best);
        let centre = (best.centre.0 - mark.0, best.centre.1 - mark.1);
        let nearest = |centre: i32, size: i32| 0.clamp(centre - size / 2, centre + size / 2);
        let end = (nearest(centre.0, best.width), nearest(centre.1, best.height));
        let leader = beside.is_none().then_some([(end.0 / 4, end.1 / 4), end]);
        if leader.is_some() {
            self.avoid_line(mark, (mark.0 + end.0, mark.1 + end.1));
        }
        Some(PlacedLabel { centre, leader })
    }

    /// Of the free places round a mark, with this `gap` more than the least, the one that crosses
    /// the fewest lines.
    fn best_place(
        &self,
        mark: Pixel,
        width: i32,
        gap: i32,
        suits: &dyn Fn(Rect) -> bool,
    ) -> Option<Rect> {
        let beside = width / 2 + px(12.0) + gap;
        let corner = width / 2 + px(7.0) + gap / 2;
        let [rise, above] = [HEIGHT + gap, px(18.0) + gap];
        let offsets = [
            (beside, 0),
            (-beside, 0),
            (corner, rise),
            (-corner, -rise),
            (0, -above),
            (0, above),
            (corner, -rise),
            (-corner, rise),
        ];
        let places = offsets.map(|(across, down)| Rect {
            centre: (mark.0 + across, mark.1 + down),
            width: width + px(2.0),
            height: HEIGHT,
        });
        let free = places.into_iter().filter(|&place| self.is_free(place) && suits(place));
        free.min_by_key(|&place| self.crossings(place))
    }

    fn is_free(&self, place: Rect) -> bool {
        let (x, y) = place.centre;
        x - place.width / 2 >= self.across.start
            && x + place.width / 2 <= self.across.end + px(12.0)
            && (self.down.start..self.down.end - HEIGHT / 2).contains(&y)
            && !self.taken.iter().any(|taken| taken.overlaps(place))
    }

    /// A label that lies as close to another mark as to its own would be read as that one's.
    fn rivals(&self, place: Rect, own: Pixel) -> usize {
        let near = place.distance(own) + px(3.0);
        self.marks.iter().filter(|&&mark| place.distance(mark) < near).count()
    }

    fn crossings(&self, place: Rect) -> usize {
        self.lines.iter().filter(|&&point| place.distance(point) < px(3.0)).count()
    }
}
