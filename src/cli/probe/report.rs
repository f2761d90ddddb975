//! The steps of a probe, and how they are printed.

use std::time::Duration;

use serde::Serialize;

use crate::base::error::Result;
use crate::cli::{Exit, output};
use crate::external::{Deadline, Process};

pub const EXIT_LIMIT: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StepStatus {
    Ok,
    /// Allowed, but worth knowing.
    Note,
    Fault,
}

#[derive(Serialize)]
struct ProbeStep {
    name: &'static str,
    status: StepStatus,
    detail: String,
}

#[derive(Default, Serialize)]
pub struct ProbeReport {
    pub ok: bool,
    pub us_per_move: Option<f64>,
    pub repeatable: Option<bool>,
    steps: Vec<ProbeStep>,
}

impl ProbeReport {
    /// Records a step. A fault returns None, since later steps would only repeat it.
    pub fn step(
        &mut self,
        name: &'static str,
        status: StepStatus,
        detail: impl Into<String>,
    ) -> Option<()> {
        self.steps.push(ProbeStep { name, status, detail: detail.into() });
        (status != StepStatus::Fault).then_some(())
    }

    pub fn show(&self, subject: &str, json: bool) -> Result<Exit> {
        if json {
            output::print_json(self)?
        } else {
            output::print(self.text(subject))?
        }
        Ok(if self.ok { Exit::Done } else { Exit::Failed })
    }

    fn text(&self, subject: &str) -> String {
        let line = |ProbeStep { name, status, detail }: &ProbeStep| {
            let detail = output::harmless(detail);
            format!("{:<6} {name:<8} {detail}\n", ["ok", "note", "FAULT"][*status as usize])
        };
        let verdict = if self.ok { "follows the protocol" } else { "has a fault" };
        format!("{}{subject} {verdict}.", self.steps.iter().map(line).collect::<String>())
    }

    /// The last step: the process must exit once its input is closed. `details` are for a process
    /// that does, and for one that doesn't.
    pub fn exit(&mut self, mut process: Process, details: [&str; 2]) -> Option<()> {
        process.close_input();
        match process.exits(&Deadline::new(EXIT_LIMIT, &|| false)) {
            true => self.step("exit", StepStatus::Ok, details[0]),
            false => self.step("exit", StepStatus::Fault, details[1]),
        }
    }

    pub fn exit_on_closed_input(&mut self, process: Process) -> Option<()> {
        let fault = "it keeps running after its input has closed; exit at the end of input";
        self.exit(process, ["it exits when its input closes", fault])
    }
}
