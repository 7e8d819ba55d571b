//! Runs the commands that the manual prints, and loads its shows and recordings.

use std::{fs, path::Path};

use crate::{desktop::Desktop, support::*};

const COMMANDS: [&str; 12] = [
    "render",
    "compare",
    "bench",
    "sigil",
    "hide",
    "reveal",
    "answer",
    "init",
    "check",
    "doctor",
    "soak",
    "completions",
];

fn run(desktop: &Desktop, line: &str) {
    let shell = |script: &str| {
        let mut bash = desktop.tool("bash", "-o pipefail -c");
        let folder = Path::new(&*PROGRAM).parent().unwrap().display();
        bash.arg(script)
            .env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap()))
            .env("HOME", desktop.folder.path(""));
        bash
    };
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        // These build or test the program itself.
        [] | ["cargo" | ".ci/test", ..] => {}
        ["glyphloom", "bench", ..] => drop(succeeds(&mut shell(&format!("{line} --frames 1 --backend cpu")))),
        ["glyphloom", "soak", ..] => drop(succeeds(&mut shell(&format!("{line} --steps 100")))),
        ["glyphloom", first, ..] if !COMMANDS.contains(&first) => {
            let mut window = shell(&format!("exec {} \"$@\"", line.replace("--status status.json", "")));
            window.arg("bash");
            let app = desktop.start(window);
            app.signal("TERM");
            app.exits_cleanly();
        }
        _ => drop(succeeds(&mut shell(line))),
    }
}

#[test]
fn the_manual_is_true() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|it| it.unwrap().path()).filter(|it| it.is_file());
    let mut tried = 0;
    for page in pages.chain([root.join("README.md")]) {
        let (text, desktop) = (fs::read_to_string(&page).unwrap(), Desktop::x11());
        desktop.folder.write("poem.txt", include_str!("../../assets/text.txt"));
        desktop.folder.write("song.lrc", "[00:00.20]A short song\n[00:00.50]");
        desktop.folder.write("logo.svg", include_str!("../data/version-2/logo.svg"));
        for link in text.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap()) {
            assert!(link.starts_with("http") || page.parent().unwrap().join(link).exists(), "{page:?} links to {link}");
        }
        for (language, block) in text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
            match language {
                "sh" => block.lines().for_each(|line| {
                    tried += 1;
                    run(&desktop, line.split(" # ").next().unwrap());
                }),
                "toml" => {
                    let name = block.lines().next().and_then(|it| it.strip_prefix("# ")).unwrap_or("show.toml");
                    desktop.folder.write(name, block);
                    desktop.folder.run(&format!("check {name}"));
                }
                "text" if block.starts_with("glyphloom-recording") => drop(recording(block).unwrap()),
                _ => {}
            }
        }
    }
    assert!(tried > 40);
}
