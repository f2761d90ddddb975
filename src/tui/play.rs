//! A person at the keyboard: alone, against an agent, or against another person.

use std::time::{Duration, Instant};

use ratatui::crossterm::event::KeyCode;
use topseed_games::{Cell, Picture};

use super::adviser::HintSearch;
use super::animation::{Animation, Pose};
use super::controls::Controls;
use super::scene::{Keys, Scene};
use super::steering::Steering;
use super::{LiveGame, TerminalView, panel};
use crate::model::AgentId;

enum Hint {
    Unasked,
    Awaited(HintSearch),
    Given(String),
    Failed(String),
}

pub struct PlayView {
    pub live: LiveGame,
    /// The agent that gives hints, by its index in the config.
    adviser: AgentId,
    /// The text of a tile that earns a notice.
    milestone: Option<&'static str>,
    hint: Hint,
    animation: Animation,
    /// Of the person's turn, or of their last one.
    controls: Option<Controls>,
    /// In a falling-block game, the piece from its entry until the next one's.
    steering: Option<Steering>,
    /// Whether `controls` and `steering` are those of the position now.
    is_ready: bool,
}

impl PlayView {
    pub fn new(
        live: LiveGame,
        adviser: AgentId,
        milestone: Option<&'static str>,
        now: Instant,
    ) -> Self {
        let (hint, animation) = (Hint::Unasked, Animation::none(now));
        let (controls, steering) = (None, None);
        let mut play =
            Self { live, adviser, milestone, hint, animation, controls, steering, is_ready: false };
        play.begin_turn(now);
        play
    }

    fn begin_turn(&mut self, now: Instant) {
        let is_landing = self.steering.is_some() && !self.animation.is_over(now);
        if self.is_ready || is_landing || !self.live.awaits_a_person() {
            return;
        }
        let position = self.live.record.now();
        self.steering = position.falling().map(|piece| Steering::new(piece, now));
        self.controls = self.steering.is_none().then(|| {
            Controls::new(&position.still().picture, position.legal(), self.controls.as_ref())
        });
        self.is_ready = true;
    }

    fn play(&mut self, token: &str, now: Instant) {
        self.live.play(token);
        (self.hint, self.is_ready) = (Hint::Unasked, false);
        self.animate(now);
        self.begin_turn(now);
    }

    fn animate(&mut self, now: Instant) {
        let record = &self.live.record;
        self.animation = match &self.steering {
            Some(steering) => Animation::of_frames(steering.piece.frames(), now),
            None => Animation::of_shots(record.film(record.moves()), 1.0, now),
        };
    }

    fn hear_the_adviser(&mut self) {
        let Hint::Awaited(adviser) = &self.hint else { return };
        match adviser.answer() {
            Some(Ok(token)) => {
                self.controls.iter_mut().for_each(|controls| controls.point_at(&token));
                self.hint = Hint::Given(token);
            }
            Some(Err(fault)) => self.hint = Hint::Failed(fault.to_string()),
            None => {}
        }
    }

    fn is_paused(&self) -> bool {
        self.steering.as_ref().is_some_and(Steering::is_paused)
    }

    fn resting_pose(&self) -> Pose {
        let position = self.live.record.now();
        let Some(steering) = &self.steering else { return Pose::still(position.still().picture) };
        let mut picture = steering.piece.picture();
        if !self.is_ready {
            // The last piece has landed. The entry rows stay, so that the board doesn't jump.
            let last = position.still().picture;
            let entry = picture.cells.len().saturating_sub(last.cells.len());
            picture.cells = [vec![Cell::new(" ", 0); entry], last.cells].concat();
            picture.caption = last.caption;
        }
        Pose { lit: self.hinted_cells(&picture).unwrap_or_default(), ..Pose::still(picture) }
    }

    /// Where the hint would put the falling piece, if the field is turned as the hint wants it.
    fn hinted_cells(&self, shown: &Picture) -> Option<Vec<usize>> {
        let Hint::Given(token) = &self.hint else { return None };
        let is_piece = |cell: &Cell| cell.text.starts_with(char::is_alphabetic);
        let is_landed = |cell: &Cell| cell.shade > 0 && !is_piece(cell);
        let frames = self.live.record.now().fork().film(token).ok()?.frames;
        let mut pictures = frames.into_iter().map(|frame| frame.picture.cells);
        let locked = pictures.find(|cells| cells.iter().any(is_piece))?;
        let entry = shown.cells.len().checked_sub(locked.len())?;
        let agrees = shown.cells[entry..].iter().map(is_landed).eq(locked.iter().map(is_landed));
        let cells = locked.iter().zip(entry..).filter(|(cell, _)| is_piece(cell));
        agrees.then(|| cells.map(|(_, index)| index).collect())
    }

    fn notices(&self, picture: &Picture) -> Vec<String> {
        let adviser = &self.live.setup.config.agents[usize::from(self.adviser)].name;
        let hint = match &self.hint {
            Hint::Unasked => None,
            Hint::Awaited(_) => Some(format!("Asking {adviser}…")),
            Hint::Given(token) => Some(format!("Hint: {token}")),
            Hint::Failed(why) => Some(format!("No hint from {adviser}: {why}")),
        };
        let names = &self.live.record.names;
        let status = self.live.mover().and_then(|seat| match self.live.awaits_a_person() {
            false => Some(format!("{} is thinking…", names[seat])),
            true if self.is_paused() => Some("Paused".into()),
            true => (names.len() > 1).then(|| format!("{} to move", names[seat])),
        });
        let highest = picture.cells.iter().max_by_key(|cell| cell.shade);
        let milestone = highest
            .filter(|tile| self.milestone == Some(&tile.text) && self.live.mover().is_some())
            .map(|tile| format!("You made {}! Play on.", tile.text));
        [status, milestone, hint].into_iter().flatten().collect()
    }
}

impl TerminalView for PlayView {
    fn key(&mut self, key: KeyCode, now: Instant) {
        let Some(seat) = self.live.mover().filter(|_| self.is_ready) else { return };
        if key == KeyCode::Char('h') && !self.is_paused() {
            if !matches!(self.hint, Hint::Awaited(_)) {
                self.hint = Hint::Awaited(HintSearch::ask(&self.live, self.adviser, seat));
            }
            return;
        }
        let token = match &mut self.steering {
            Some(steering) => steering.key(key, now),
            None => self.controls.as_mut().and_then(|controls| controls.key(key)),
        };
        if let Some(token) = token {
            self.play(&token, now);
        }
    }

    fn tick(&mut self, now: Instant) {
        self.hear_the_adviser();
        if self.animation.is_over(now) && self.live.advance(Duration::ZERO) {
            self.animate(now);
        }
        self.begin_turn(now);
        let falling = self.steering.as_mut().filter(|_| self.is_ready);
        if let Some(token) = falling.and_then(|steering| steering.tick(now)) {
            self.play(&token, now);
        }
    }

    fn scene(&self, now: Instant) -> Scene {
        let record = &self.live.record;
        let pose = self.animation.pose(now).unwrap_or_else(|| self.resting_pose());
        let mut notices = self.notices(&pose.picture);
        notices.extend(record.ending.clone().filter(|_| self.animation.is_over(now)));
        let controls = self.controls.as_ref().filter(|_| self.is_ready);
        let keys = self.steering.as_ref().map(Steering::keys);
        let keys = keys.or_else(|| self.controls.as_ref().map(Controls::keys));
        let keys = keys.filter(|_| record.ending.is_none());
        Scene {
            panel: panel::describe(record, record.moves(), None, &pose.picture, &notices),
            choices: controls.and_then(Controls::choices),
            menu: controls.and_then(Controls::menu),
            keys: keys.map_or_else(Keys::default, |keys| keys.and("h", "hint")).and("q", "quit"),
            pose,
        }
    }
}
