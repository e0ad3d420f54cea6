//! Completions and the manual page.

use crate::program::run;

#[test]
fn each_shell_completes_the_flags() {
    for shell in ["bash", "zsh", "fish", "PowerShell", "elvish"] {
        run(&format!("completions {shell}")).exits(0).says("no-reduce");
    }
}

#[test]
fn a_format_is_completed_from_its_names() {
    run("completions bash")
        .says(r#"-W "vsm plantuml mermaid promela "#)
        .says(r#"-W "promela smv uppaal tchecker pnml maude sal""#);
}

#[test]
#[ignore = "needs bash"]
fn bash_completes_a_flag() {
    let script = run("completions bash").stdout
        + "COMP_WORDS=(veristate check --no-r); COMP_CWORD=2\n\
           _veristate veristate --no-r check; echo $COMPREPLY";
    let folder = crate::program::Folder::with(&[("try", &script)]);
    let output =
        std::process::Command::new("bash").arg(folder.path().join("try")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "--no-reduce\n");
}

#[test]
fn the_manual_page_has_every_command_in_one_page() {
    let page = run("man").exits(0).says(".SH \"veristate check\"").says(r"\-\-no\-reduce").stdout;
    assert_eq!(page.matches("\n.TH ").count(), 1);
    assert_eq!(page.matches("\n.SH SYNOPSIS").count(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn help_that_cannot_be_written_is_no_success() {
    for flag in ["--help", "--version"] {
        run(flag).exits(0).says("veristate");
        let full = std::fs::File::create("/dev/full").unwrap();
        let mut command = crate::program::command(&crate::program::repository(), &[flag]);
        assert_eq!(command.stdout(full).status().unwrap().code(), Some(2));
    }
}
