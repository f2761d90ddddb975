//! Refusing a version that plays with today's code, or without a file that it needs. Either would
//! hide a drop.
//!
//! | Module | Shows |
//! |---|---|
//! | `used` | What the version has opened, started and called, by its trace |
//! | `mentions` | What its code names, where there is no trace |
//! | `untracked`, `decoys` | Which of today's files it lacks, and which of those it looks for |
//! | `stand_ins` | Whether a file that it makes will do instead |
//! | `build_record` | The same for its build |
//! | `changes`, `programs` | What differs from today, and whose code it runs |
//! | `handover` | The files that it and its referee mean to share |

mod build_record;
mod changes;
pub(super) mod decoys;
mod handover;
mod mentions;
mod programs;
mod stand_ins;
mod untracked;
mod used;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::build_record::BuildRecord;
use self::changes::Changes;
use self::decoys::Decoys;
use self::mentions::Mentions;
use self::stand_ins::{MissedFile, StandIns, is_store};
use self::used::Used;
use crate::base::error::{Result, bail};
use crate::base::trace::{Access, FileTrace, LocalAddress, SWITCH};
use crate::config::{Checkout, Entrant};

/// Says whether a file of the working tree is part of the game, and so is today's for every agent.
pub type GameFiles<'a> = &'a dyn Fn(&Path) -> bool;

/// Decides whether a version has kept to the files of its commit.
pub struct Watch {
    checkout: Arc<Checkout>,
    /// None for a version that is called from Python.
    agent: Option<Entrant>,
    decoys: Decoys,
    stand_ins: StandIns,
    changes: Changes,
    used: Used,
    /// How many of the trace's accesses are in `used`, and how many were when its code was cleared.
    taken: usize,
    cleared: Option<usize>,
    /// The changed files of the working tree that its code names, once it has played without a trace.
    named: Option<Vec<PathBuf>>,
}

impl Watch {
    /// It must be made before the version's first process starts.
    pub fn new(checkout: Arc<Checkout>) -> Self {
        let decoys = Decoys::plant(&checkout);
        if !decoys.show_lookups() {
            checkout.trace.include_lookups();
        }
        Self::with_decoys(checkout, decoys)
    }

    fn with_decoys(checkout: Arc<Checkout>, decoys: Decoys) -> Self {
        let changes = Changes::new(checkout.clone());
        let stand_ins = StandIns::new(&checkout, &decoys);
        let (agent, used, taken, cleared, named) = Default::default();
        Self { checkout, agent, decoys, stand_ins, changes, used, taken, cleared, named }
    }

    /// For a version that is a program.
    pub fn of_agent(checkout: Arc<Checkout>, agent: &Entrant) -> Self {
        Self { agent: Some(agent.clone()), ..Self::new(checkout) }
    }

    /// Has `build` run with the traces that it is given, and fails if it has read today's files.
    pub fn build(
        checkout: Arc<Checkout>,
        build: impl Fn(&[Arc<FileTrace>]) -> Result<()>,
    ) -> Result<()> {
        // Decoys would upset a build, so its trace has to show what it looks for.
        checkout.trace.include_lookups();
        let built = build(std::slice::from_ref(&checkout.trace));
        let mut watch = Self::with_decoys(checkout, Decoys::default());
        watch.take_new();
        // A compiler from a snap, for one, can't start while it is traced.
        built.or_else(|error| watch.used.privileged.as_ref().map_or(Err(error), |_| build(&[])))?;
        // pip reads the record of today's package as it replaces that.
        let is_of_pip = |file: &Path| file.to_string_lossy().contains(".egg-info");
        watch.check_reads("its build", &is_of_pip)?;
        if !watch.has_begun() {
            watch.used = Used::of_untraced_build(&watch.changes);
        }
        BuildRecord::of(&watch.used, &watch.changes).save(&watch.checkout)
    }

    /// Whether a process of the version has been traced.
    pub fn has_begun(&self) -> bool {
        self.checkout.trace.is_live()
    }

    /// Once a version has played and left no trace, its command and its code are all there is to go by.
    pub fn read_code_if_untraced(&mut self, is_of_game: GameFiles) {
        let is_due = self.named.is_none() && !self.has_begun();
        let Some(agent) = self.agent.as_ref().filter(|_| is_due) else { return };
        let mentions = Mentions::of(agent, &self.changes, is_of_game);
        self.named = Some(mentions.changed_files(&self.changes));
        let words = agent.words();
        let paths = words.iter().map(|word| word.rsplit('=').next().unwrap_or_default());
        let Checkout { root, working_tree, trace, .. } = &*self.checkout;
        let mut kept = self.checkout.kept_files.get().into_iter().flatten();
        let is_default =
            |it: &&PathBuf| mentions.names(it) && build_record::is_default(it, &self.changes);
        self.used.default = kept.find(is_default).cloned();
        let is_named = |today: PathBuf| {
            mentions.names(&today) && today.canonicalize().is_ok_and(|it| it != *working_tree)
        };
        let untracked = self.decoys.paths().filter(|it| is_named(working_tree.join(it)));
        let paths = paths.map(|path| agent.folder().join(path));
        paths.chain(untracked.map(|it| root.join(it))).for_each(|it| trace.add(Access::Lookup(it)));
    }

    /// Whether it would be refused for a file that may be a log, or a table that it has yet to save.
    pub fn may_miss_only_a_log(&mut self) -> bool {
        self.take_new();
        self.missed()
            .is_some_and(|file| !is_store(&file.path) && !self.used.own.contains(&file.path))
    }

    /// The files that it has made in place of untracked ones.
    pub fn own_files(&self) -> Vec<PathBuf> {
        let made = self.decoys.tripped(|_| true).filter(|(_, own)| own.is_file());
        made.map(|(path, _)| path.into()).collect()
    }

    /// Notes that a new process has played a whole game, with these files of its own in place.
    pub fn has_started_with(&mut self, files: Vec<PathBuf>) {
        if self.has_begun() {
            self.used.logs.extend(files);
        }
    }

    /// Fails if the version must be refused. `has_played` says that it has seen a whole game through.
    pub fn check(&mut self, has_played: bool, is_of_game: GameFiles) -> Result<()> {
        self.take_new();
        self.check_handover()?;
        self.check_missing_files()?;
        if let Some(file) = &self.used.default {
            build_record::refuse_default(&format!("the build of {}", self.subject()), file)?;
        }
        self.check_reads(&self.subject(), is_of_game)?;
        self.check_servers(is_of_game)?;
        if has_played && self.has_begun() && self.cleared != Some(self.taken) {
            self.check_code(is_of_game)?;
            self.cleared = Some(self.taken);
        }
        Ok(())
    }

    fn take_new(&mut self) {
        for access in self.checkout.trace.after(self.taken) {
            self.taken += 1;
            self.used.add(access, &self.decoys, &self.changes);
        }
    }

    fn subject(&self) -> String {
        self.agent.as_ref().map_or("this version".into(), |agent| format!("`{}`", agent.name))
    }

    fn check_missing_files(&mut self) -> Result<()> {
        let subject = self.subject();
        if let Some(program) = &self.used.privileged {
            bail!(
                "{subject} starts {}, which can't get its privileges while topseed traces the files \
                 that a version opens; do without that program, or set {SWITCH}=0",
                program.display()
            );
        }
        let Some(MissedFile { path, has_another }) = self.missed() else { return Ok(()) };
        let path = path.display();
        if has_another {
            bail!(
                "{subject} makes its own {path}, unlike today's, which git doesn't have and which may \
                 hold trained weights; commit that file, or name it by its absolute path. If it is a \
                 cache, have `build` make it. If it is only a record of games, name it *.log, or write \
                 it outside the project. Then compare with the commit that does so"
            );
        }
        let verb = if self.named.is_some() { "names" } else { "looks for" };
        bail!(
            "{subject} {verb} {path}, which git doesn't have at its commit, and would play without it; \
             commit that file, have `build` make it, or name it by its absolute path, and compare with \
             that commit. If it is new code, `git add` it. If the agent doesn't need it, move it out of \
             the project"
        )
    }

    fn check_handover(&self) -> Result<()> {
        let Some(file) = self.used.of_referee.mistaken(&self.used, &self.changes) else {
            return Ok(());
        };
        bail!(
            "{} and the referee both use {}, but by a relative path, which leads the version to its \
             own checkout; have the referee hand over an absolute path. If git has that file, also name \
             it in the referee's command, or as its `input`",
            self.subject(),
            file.display()
        )
    }

    fn missed(&mut self) -> Option<MissedFile> {
        self.stand_ins.missed(&self.checkout, &self.decoys, &self.used)
    }

    fn check_reads(&self, subject: &str, is_of_game: GameFiles) -> Result<()> {
        let today = |file: &Path| self.checkout.working_tree.join(file);
        let todays =
            self.used.todays.iter().chain(self.named.iter().flatten()).map(|file| (file, file));
        let copies = self.used.copies.iter().map(|(copy, original)| (copy, original));
        let is_tainted = |(_, file): &(&PathBuf, &PathBuf)| {
            self.changes.has_changed(file) && !is_of_game(&today(file))
        };
        let tainted = todays.chain(copies).find(is_tainted);
        tainted.map_or(Ok(()), |(read, original)| refuse_read(subject, read, original))
    }

    fn check_servers(&self, is_of_game: GameFiles) -> Result<()> {
        let today = |file: &Path| self.checkout.working_tree.join(file);
        let change = || self.changes.all().find(|file| !is_of_game(&today(file)));
        if let Some(address) = self.used.servers.first()
            && let Some(file) = change()
        {
            let address = match address {
                LocalAddress::Port(port) => format!("port {port}"),
                LocalAddress::Socket(path) => path.display().to_string(),
            };
            bail!(
                "{} calls a server at {address} that runs in the working tree, where {} has changed; \
                 have the agent start a server of its own, and commit that. If the server is no part \
                 of the project, start it in another folder",
                self.subject(),
                file.display()
            );
        }
        Ok(())
    }

    fn check_code(&self, is_of_game: GameFiles) -> Result<()> {
        let today = |file: &Path| self.checkout.working_tree.join(file);
        let could_hide = programs::hidden_changes(self.agent.as_ref(), &self.changes, &self.used);
        let Some(could_hide) = could_hide else { return Ok(()) };
        let hidden = self.changes.all().find(|file| could_hide(file) && !is_of_game(&today(file)));
        let Some(file) = hidden else { return Ok(()) };
        let program = self.used.installed.first();
        bail!(
            "{} runs {} from outside its checkout, which may be today's, so the change to {} can't \
             show; give the agent a `build` that makes the program in the project, start it by a \
             relative path, and commit that",
            self.subject(),
            program.map_or("a program".into(), |program| program.display().to_string()),
            file.display()
        )
    }
}

fn refuse_read(subject: &str, read: &Path, original: &Path) -> Result<()> {
    let copy = if read == original { "".into() } else { format!(", as {}", read.display()) };
    bail!(
        "{subject} reads today's {} in place of its own{copy}, which would hide any change there; have \
         it reach the project's files by relative paths, and commit that",
        original.display()
    )
}
