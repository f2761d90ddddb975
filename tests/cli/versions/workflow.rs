//! The steps of the workflow that `init` writes. `tests/versions.sh` plays each starter's check.

use std::process::Command;

use super::Project;
use crate::support::Outcome;

const NO_COMMIT: &str = "0000000000000000000000000000000000000000";

/// Runs the commands of the step of this name, with these variables.
fn step(project: &Project, name: &str, variables: &[(&str, &str)]) {
    let workflow = project.0.read("project/.github/workflows/topseed.yml");
    let lines = workflow.lines().skip_while(|line| !line.contains(name));
    let lines = lines.skip_while(|line| line.trim() != "run: |").skip(1);
    let script = Vec::from_iter(lines.take_while(|line| line.starts_with("          "))).join("\n");
    let mut bash = Command::new("bash");
    bash.args(["-e", "-c", &script]).current_dir(project.0.path("project"));
    Outcome::from(bash.envs(variables.iter().copied()).output().unwrap()).exits(0);
}

fn base(project: &Project, event: &str, before: &str) -> String {
    project.0.write("env", "");
    let file = project.0.path("env").display().to_string();
    let variables = [
        ("GITHUB_ENV", &*file),
        ("GITHUB_EVENT_NAME", event),
        ("BEFORE", before),
        ("DEFAULT_BRANCH", "main"),
    ];
    step(project, "Find the version", &variables);
    project.0.read("env").trim().strip_prefix("BASE=").unwrap().into()
}

#[test]
fn a_whole_push_or_pull_request_is_compared_with_what_came_before_it() {
    let project = Project::empty();
    let without_agent = project.commit();
    project.topseed("init").exits(0);
    let first = project.commit();
    let [second, _, tip] = [1, 2, 3].map(|strength| project.commit_strength(strength));
    project.git("update-ref refs/remotes/origin/main HEAD");
    assert_eq!(base(&project, "push", &second), second);
    for before in [NO_COMMIT, &without_agent] {
        assert_eq!(base(&project, "push", before), first);
    }

    project.git(&format!("checkout -q -b topic {second}"));
    project.commit();
    project.commit();
    assert_eq!(base(&project, "push", NO_COMMIT), second);
    project.git("checkout -q --detach main");
    project.git("merge -q --no-ff -m merge topic");
    assert_eq!(base(&project, "pull_request", &second), tip);
}

#[test]
fn a_pull_request_gets_one_comment_which_is_then_updated() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::empty();
    project.topseed("init").exits(0);
    project.write("reports/verdict.md", "Failed");
    project.0.write(
        "bin/gh",
        "#!/bin/sh\ncase $* in *--jq*) cat ../ids ;; *) echo \"$*\" > ../call ;; esac",
    );
    std::fs::set_permissions(project.0.path("bin/gh"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", project.0.path("bin").display(), std::env::var("PATH").unwrap());
    for (ids, call) in [
        ("", "api --silent repos/o/r/issues/7/comments"),
        ("55", "PATCH repos/o/r/issues/comments/55"),
    ] {
        project.0.write("ids", ids);
        step(
            &project,
            "Comment on",
            &[("PATH", &path), ("GITHUB_REPOSITORY", "o/r"), ("NUMBER", "7")],
        );
        assert!(project.0.read("call").contains(call));
    }
}
