//! Where the workflow of a starter project installs topseed from.

use crate::support::Scratch;

const WORKFLOW: &str = ".github/workflows/topseed.yml";

#[test]
fn a_workflow_installs_the_pinned_revision_and_never_by_a_registry_name() {
    for starter in ["bot", "python", "referee", "engine", "rust"] {
        let scratch = Scratch::new();
        let source = "--git https://example.org/t.git --rev 0123abc";
        scratch.topseed(&format!("init --starter {starter} {source}")).exits(0);
        let workflow = scratch.read(WORKFLOW);
        assert!(
            workflow
                .contains("TOPSEED_GIT: \"https://example.org/t.git\"\n  TOPSEED_REV: \"0123abc\"")
        );
        let line = |text| workflow.lines().find(|line| line.contains(text)).unwrap();
        match starter {
            "rust" => assert!(scratch.read("Cargo.toml").contains(r#"t.git", rev = "0123abc""#)),
            "python" => assert!(line("pip install").contains("$TOPSEED_REV")),
            _ => assert!(line("cargo install").contains("$TOPSEED_REV")),
        }
        assert!(line("key: ").contains("env.TOPSEED_REV"));
        assert!(scratch.read(".gitignore").starts_with("/reports/\n"));
    }
}

#[test]
fn without_a_source_the_workflow_stops_and_init_says_so() {
    let scratch = Scratch::new();
    scratch.topseed("init").exits(0).says("set TOPSEED_GIT and TOPSEED_REV");
    assert!(scratch.read(WORKFLOW).contains("TOPSEED_GIT: \"\""));
    scratch.topseed("init --git 'https://x/${{ secrets.A }}' --rev 0123abc").exits(2).says("URL");
    scratch.topseed("init --git https://x/t.git --rev main").exits(2).says("hash");
}
