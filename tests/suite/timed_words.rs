//! SRT, WebVTT and LRC.

use glyphloom::{Backend, Player, Viewport, internals::subtitles};
use proptest::prelude::*;

use crate::support::*;

const SRT: &str = "1\n00:00:01,000 --> 00:00:03,000\nCafé <i>noir</i>\n\n2\n00:00:03,000 --> 00:00:03,500\n{\\an8}1 < 2 & 3\n\n\
                   3\n00:00:06,250 --> 00:00:11,250\nLast\nof all\n";
const VTT: &str = "WEBVTT - a song\n\nNOTE by ear\n\nfirst\n00:01.000 --> 00:03.000 align:start\n<v Ana>Café noir\n\n\
                   00:03.000 --> 00:03.500\n1 &lt; 2 &amp; 3\n\nSTYLE\n::cue { color: red }\n\n00:06.250 --> 00:11.250\nLast\nof all";
const LRC: &str = "[ti:A song]\n[offset:+500]\n\n[00:06.75]Last\n[00:06.75]of all\n[00:01.50]<00:01.50>Café <00:02.00>noir\n\
                   [00:03:50] 1 < 2 & 3\n[00:04.00]\n";
const LINES: [(f64, f64, &str); 3] = [(1.0, 3.0, "Café noir"), (3.0, 3.5, "1 < 2 & 3"), (6.25, 11.25, "Last\nof all")];

#[test]
fn every_format_gives_the_same_lines() {
    let bridged =
        VTT.replace("\n\n00:03.000", "\n\n00:02.990 --> 00:03.000\nCafé noir\n\n00:03.000").replace('é', "&eacute;");
    for source in
        [SRT, VTT, LRC, &format!("A song\n\n{SRT}"), &format!("A song\n{LRC}"), &SRT.replace("-->", "->"), &bridged]
    {
        let lines = subtitles::parse(source, "song").unwrap().unwrap();
        assert_eq!(lines.iter().map(|it| (it.start, it.end, &*it.words)).collect::<Vec<_>>(), LINES);
    }
    assert_eq!(subtitles::parse("[00:01.0]I <3 you > all", "song").unwrap().unwrap()[0].words, "I <3 you > all");
    for prose in ["[Chorus]\nAt 10:30 --> we left", "A chat\n[10:30] hello\n[10:31] goodbye"] {
        assert_eq!(subtitles::parse(prose, "song").unwrap(), None);
    }
}

#[test]
fn a_file_as_people_save_it_gives_the_same_picture() {
    let folder = Folder::new();
    let picture = |bytes: &[u8]| {
        folder.write("song", bytes);
        folder.run("render lyrics --text song --at 2s --size 160x90 --backend cpu -o -")
    };
    let clean = picture(SRT.as_bytes());
    for source in [SRT, VTT, LRC] {
        let messy = format!("\u{feff}{source}\n\n").replace('é', "e\u{301}").replace('\n', " \r\n");
        assert!(picture(messy.as_bytes()) == clean);
        assert!(picture(&messy.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()) == clean);
    }
    folder.write("song", SRT.replace("03,500", "02,500"));
    folder.fails("check lyrics --text song", 1, &["song:6", "ends before it starts"]);
}

#[test]
fn each_line_is_whole_at_its_time_and_gone_after_it() {
    const STILL: &str = "wind.strength=0 ink.glow=0 ink.stirred_opacity=1 ink.rest_opacity=1 palette=black,white,black";
    let viewport = Viewport::new(480, 270).unwrap();
    for (preset, turn) in
        [("poem", "wipe"), ("poem", "cut"), ("poem", "blow-away"), ("banner", "wipe"), ("banner", "drop")]
    {
        let open = |words| {
            let show = show(&format!("{preset} {STILL} light.strength=0 text.turn={turn}")).set("text.words", words);
            Player::new(show.unwrap(), viewport, Backend::Cpu).unwrap()
        };
        let mut timed = open(SRT);
        for (start, _, words) in LINES {
            let mut plain = open(words);
            for player in [&mut timed, &mut plain] {
                player.run((start * 60.0) as u64 - player.tick()).unwrap();
            }
            let [timed, plain] = [&mut timed, &mut plain].map(Image::of);
            assert!(
                timed.mean_gap(&plain) < 0.05 * plain.weight() * 255.0 / plain.pixels.len() as f64,
                "{preset}, {turn}: {words}"
            );
        }
        timed.run(740 - timed.tick()).unwrap();
        assert_eq!(Image::of(&mut timed).weight(), 0.0, "{preset}, {turn}");
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn damaged_files_give_an_error_or_lines_in_order(which in 0..3usize, cut in 0..150usize, junk in "[-0-9:,.<>{}\\[\\]é \n]{0,9}") {
        let source = [SRT, VTT, LRC][which];
        let damaged: String = source.chars().take(cut).chain(junk.chars()).chain(source.chars().skip(cut + 2)).collect();
        let lines = subtitles::parse(&damaged, "song").ok().flatten().unwrap_or_default();
        prop_assert!(lines.iter().all(|line| line.start < line.end && !line.words.is_empty()));
        prop_assert!(lines.windows(2).all(|pair| pair[0].end <= pair[1].start));
    }
}

#[test]
fn a_line_in_another_script_does_not_disturb_the_silk() {
    let [latin, japanese] = ["thread", "糸"].map(|first| {
        let show = show("lyrics").set("text.words", &format!("[00:00.20]{first}\n[00:01.00]and then")).unwrap();
        let mut player = Player::new(show, Viewport::new(320, 180).unwrap(), Backend::Cpu).unwrap();
        player.run(90).unwrap();
        Image::of(&mut player)
    });
    assert!(latin == japanese);
}
