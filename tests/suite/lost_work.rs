//! No command loses a user's words, inputs or earlier files.

use std::fs::File;

use crate::support::*;

const TINY: &str = "--size 64x48 --backend cpu";
const POEM: &str = "Some enormous evening the tide comes home";

#[test]
fn hide_uses_the_words_of_a_show_and_keeps_those_that_it_replaces() {
    let folder = Folder::new();
    folder.write("mine.toml", "extends = 'puzzle'\n[text]\nwords = 'My own eleven letters'\n");
    folder.run("hide meet -o mine.toml");
    assert_eq!(folder.says("reveal mine.toml"), "meet\n");
    assert!(folder.text("mine.toml").contains("My own eleven letters"));

    folder.write("poem.txt", POEM);
    folder.write("mine.txt", "something else");
    let said = log(&succeeds(&mut folder.command("hide meet --text poem.txt -o mine.toml")));
    assert!(said.contains("mine-1.txt"), "{said}");
    assert_eq!([folder.text("mine-1.txt"), folder.text("mine.txt")], ["My own eleven letters", "something else"]);
    assert_eq!(folder.says("reveal mine.toml"), "meet\n");
}

#[test]
fn hide_writes_nothing_but_a_show() {
    let folder = Folder::new();
    folder.write("poem.txt", POEM);
    folder.write("notes.md", "# Notes\n");
    folder.fails("hide meet --text poem.txt -o notes.md", 1, &["notes.md exists and is not a show"]);
    folder.fails("hide meet --text poem.txt -o riddle.png", 2, &["must end in .toml"]);
    assert!(folder.text("notes.md") == "# Notes\n" && folder.names() == ["notes.md", "poem.txt"]);
}

#[test]
fn no_output_replaces_an_input_another_output_or_another_kind_of_file() {
    let folder = Folder::new();
    let files = [("take.txt", "glyphloom-recording 1\n3 lift 0\n"), ("p.txt", POEM), ("other.toml", "seed = 3")];
    files.iter().for_each(|(name, contents)| folder.write(name, contents));
    folder.write("show.toml", "text.file = 'p.txt'");
    std::fs::hard_link(folder.path("p.txt"), folder.path("link.txt")).unwrap();
    for (arguments, cause) in [
        ("render --replay take.txt -o take.txt", "inputs"),
        ("render show.toml -o p.txt", "inputs"),
        ("render --text p.txt -o link.txt", "inputs"),
        ("--text p.txt --status ./p.txt", "inputs"),
        ("--record x --status x", "two outputs"),
        ("--status other.toml", "not a status file"),
        ("--record other.toml", "not a recording"),
    ] {
        folder.fails(&format!("{arguments} {TINY}"), 1, &[cause]);
    }
    let redirected = File::open(folder.path("p.txt")).unwrap();
    fails(folder.command(&format!("render --text - -o p.txt {TINY}")).stdin(redirected), 1, &["inputs"]);
    assert!(files.iter().all(|(name, contents)| folder.text(name) == *contents) && folder.names().len() == 5);
}

#[test]
fn a_percent_sign_in_a_name_is_not_a_frame_number() {
    let folder = Folder::new();
    for name in ["100%done.png", "my%20draft.png"] {
        folder.run(&format!("render {TINY} -o {name}"));
    }
    assert_eq!(folder.names(), ["100%done.png", "my%20draft.png"]);
}

#[test]
fn no_frame_of_a_longer_sequence_passes_for_a_new_one() {
    let folder = Folder::new();
    folder.run(&format!("render {TINY} --fps 4 --duration 1s -o f%02d.png"));
    let last = folder.read("f03.png");
    folder.run(&format!("render field {TINY} --fps 4 --duration 0.5s -o f%02d.png"));
    assert_eq!(folder.names(), ["f00.png", "f01.png", "f02.png.old", "f03.png.old"]);
    assert!(folder.read("f03.png.old") == last);
}

#[test]
fn the_parts_of_a_split_sequence_leave_each_other_alone() {
    let folder = Folder::new();
    for range in ["2..4", "0..2"] {
        folder.run(&format!("render {TINY} --fps 4 --duration 1s --frames {range} -o f%d.png"));
    }
    assert_eq!(folder.names(), ["f0.png", "f1.png", "f2.png", "f3.png"]);
}

#[cfg(unix)]
#[test]
fn a_dangling_link_gets_its_target() {
    let folder = Folder::new();
    folder.write("posters/.keep", "");
    std::os::unix::fs::symlink("posters/real.png", folder.path("link.png")).unwrap();
    folder.run(&format!("render {TINY} -o link.png"));
    assert!(folder.path("link.png").is_symlink() && folder.image("posters/real.png").size() == [64, 48]);
}
