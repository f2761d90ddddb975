//! Applying notices to a test's decision. A notice can turn a pass into inconclusive, void the
//! check, or fail it.

use super::{Finding, Outcome};
use crate::base::notice::{CheckNotice, Effect, Notice, Warning};

/// A test's decision, and the notices that have yet to be applied to it.
pub struct Conclusion {
    /// Who is on trial.
    candidate: String,
    pub finding: Finding,
    notices: Vec<Notice>,
}

impl Outcome {
    /// What is left of this outcome after a notice with this effect.
    fn after(self, effect: Effect) -> Self {
        match effect {
            Effect::Advice | Effect::Remark => self,
            Effect::WithholdsPass => self.max(Self::Inconclusive),
            Effect::Voids => Self::Inconclusive,
            Effect::Fails => Self::Fail,
        }
    }
}

impl Conclusion {
    pub fn new(candidate: &str, finding: Finding, notices: Vec<CheckNotice>) -> Self {
        let notices = notices.into_iter().map(Notice::from).collect();
        Self { candidate: candidate.into(), finding, notices }
    }

    pub fn add(&mut self, notices: impl IntoIterator<Item = impl Into<Notice>>) {
        self.notices.extend(notices.into_iter().map(Into::into));
    }

    /// Applies the notices. The one with the strongest effect decides, and the others are added to
    /// the evidence.
    pub fn weigh(self) -> Finding {
        let Self { candidate, mut finding, mut notices } = self;
        let effect = Effect::strongest_of(&notices);
        let outcome = finding.outcome.after(effect);
        finding.is_withheld = effect >= Effect::WithholdsPass;
        // Advice on how to reach a verdict would not work while something else stands in its way.
        let takes_advice = outcome == Outcome::Inconclusive && !finding.is_withheld;
        notices.retain(|notice| takes_advice || notice.effect() != Effect::Advice);
        notices.sort_by_key(|notice| std::cmp::Reverse(notice.effect()));
        finding.notices = notices.iter().map(Warning::from).collect();
        finding.more_games = notices.iter().find_map(|notice| match notice {
            Notice::Check(CheckNotice::NeedsMore { more, supply, .. }) => {
                supply.is_of_games().then_some(*more)
            }
            _ => None,
        });
        let overrules = outcome != finding.outcome || effect >= Effect::Voids;
        if let Some(place) =
            notices.iter().position(|notice| overrules && notice.effect() == effect)
        {
            let ruling = match effect {
                Effect::Fails => "fails at once",
                Effect::Voids => "can't be judged",
                _ => "can't pass",
            };
            if !finding.sentence.is_empty() {
                finding.evidence.insert(0, format!("By the results alone, {}", finding.sentence));
            }
            finding.sentence = format!("{candidate} {ruling}. {}", notices.remove(place));
            (finding.outcome, finding.unchanged) = (outcome, false);
        }
        finding.evidence.extend(notices.iter().map(ToString::to_string));
        finding
    }
}
