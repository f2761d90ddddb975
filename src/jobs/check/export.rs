//! A verdict as JUnit XML and as Markdown.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{Finding, Outcome, Verdict};
use crate::base::error::{Error, Result};
use crate::base::format::one_line;
use crate::report::markdown::{code_block, escape};

/// A test case for each check. `counted` is the outcome as the exit code counts it.
pub fn junit(verdict: &Verdict, counted: impl Fn(&Finding) -> Outcome) -> Result<String> {
    let case = |check: &Finding| {
        let mut status = match (check.outcome, counted(check)) {
            (Outcome::Pass, _) => TestCaseStatus::success(),
            (_, Outcome::Pass) => TestCaseStatus::skipped(),
            (_, Outcome::Inconclusive) => TestCaseStatus::non_success(NonSuccessKind::Error),
            (_, Outcome::Fail) => TestCaseStatus::non_success(NonSuccessKind::Failure),
        };
        status.set_message(check.headline()).set_description(check.to_string());
        let mut case = TestCase::new(one_line(&check.name), status);
        case.set_classname("topseed.check").set_system_out(check.to_string());
        case
    };
    let (mut report, mut suite) = (Report::new("topseed"), TestSuite::new("topseed check"));
    suite.add_test_cases(verdict.checks.iter().map(case));
    report.add_test_suite(suite);
    report.to_string().map_err(|error| Error::new(format!("--junit: {error}")))
}

/// A section for a job's summary. It starts with an empty line, since it may be appended to others.
pub fn markdown(verdict: &Verdict) -> String {
    let mut blocks =
        vec![format!("## Playing strength: {}", verdict.outcome.word().to_lowercase())];
    blocks.extend(verdict.overview().as_deref().map(escape));
    blocks.extend(verdict.warnings.iter().map(|text| format!("> **Warning:** {}", escape(text))));
    for check in &verdict.checks {
        blocks.push(format!("**{}:** {}", check.outcome.word(), escape(&check.sentence)));
        let exhibits = check.exhibits.iter();
        let games = exhibits.clone().map(|game| match &game.page {
            Some(page) => format!("{} ({page})", game.description),
            None => game.description.clone(),
        });
        let items = check.evidence.iter().cloned().chain(games);
        blocks
            .push(items.map(|item| format!("- {}", escape(&item))).collect::<Vec<_>>().join("\n"));
        let commands: Vec<_> = exhibits.filter_map(|game| game.replay.as_deref()).collect();
        blocks.extend((!commands.is_empty()).then(|| code_block(&commands.join("\n"))));
    }
    blocks.retain(|block| !block.is_empty());
    format!("\n{}\n", blocks.join("\n\n"))
}
