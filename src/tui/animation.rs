//! A move's frames, laid out in time.

use std::time::{Duration, Instant};

use topseed_games::blocks::falling::FRAME_TIME;
use topseed_games::tokens::Snapshot;
use topseed_games::{Frame, Look, Picture, Slide};

const SLIDE_TIME: Duration = Duration::from_millis(100);

/// A picture at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Pose {
    pub picture: Picture,
    pub slides: Vec<Slide>,
    /// How far the slides have come, from 0 to 1.
    pub progress: f64,
    /// Cells that stand out: tiles that have just merged, or where a hint lands.
    pub lit: Vec<usize>,
}

impl Pose {
    pub fn still(picture: Picture) -> Self {
        Self { picture, slides: Vec::new(), progress: 0.0, lit: Vec::new() }
    }

    fn of(frame: Frame) -> Self {
        Self { slides: frame.slides, ..Self::still(frame.picture) }
    }

    fn length(&self) -> Duration {
        if self.picture.look == Look::Blocks { FRAME_TIME } else { SLIDE_TIME }
    }
}

pub struct Animation {
    poses: Vec<Pose>,
    began: Instant,
    /// 1 is the natural pace, and 2 twice as fast.
    haste: f64,
}

impl Animation {
    pub fn none(now: Instant) -> Self {
        Self::of_frames(Vec::new(), now)
    }

    pub fn of_frames(frames: Vec<Frame>, now: Instant) -> Self {
        Self { poses: frames.into_iter().map(Pose::of).collect(), began: now, haste: 1.0 }
    }

    /// The animation of a move and its chance outcomes, without the final picture.
    pub fn of_shots(shots: Vec<Snapshot>, haste: f64, now: Instant) -> Self {
        let (mut poses, count) = (Vec::new(), shots.len());
        for (shot, number) in shots.into_iter().zip(1..) {
            let slides = shot.frames.iter().flat_map(|frame| &frame.slides);
            let lit: Vec<_> = slides.filter(|slide| slide.merged).map(|slide| slide.to).collect();
            let is_worth_a_look = !lit.is_empty() || (shot.seat.is_none() && number < count);
            poses.extend(shot.frames.into_iter().map(Pose::of));
            if is_worth_a_look {
                poses.push(Pose { lit, ..Pose::still(shot.picture) });
            }
        }
        Self { poses, began: now, haste }
    }

    /// None once it is over.
    pub fn pose(&self, now: Instant) -> Option<Pose> {
        let mut left = (now - self.began).mul_f64(self.haste);
        for pose in &self.poses {
            if left < pose.length() {
                return Some(Pose {
                    progress: left.div_duration_f64(pose.length()),
                    ..pose.clone()
                });
            }
            left -= pose.length();
        }
        None
    }

    pub fn is_over(&self, now: Instant) -> bool {
        (now - self.began).mul_f64(self.haste) >= self.poses.iter().map(Pose::length).sum()
    }
}
