//! Timed words: SRT, WebVTT and LRC. They are known by their first few lines, so any file name or a pipe will do.

use anyhow::{Context, Result, ensure};

use super::time::clock_face;
use crate::limits;

/// How long a line of LRC stays at most, and how long the last one does.
const LONGEST_LYRIC: f64 = 10.0;
const LAST_LYRIC: f64 = 5.0;
/// A line that is shorter than this only bridges two others, and lines that start within it start together.
const INSTANT: f64 = 0.05;

/// Times are in seconds.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub start: f64,
    pub end: f64,
    pub words: String,
}

/// The lines in order of time, none of which overlap. It is none for an ordinary text.
pub fn parse(source: &str, origin: &str) -> Result<Option<Vec<Line>>> {
    let opening = || source.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let is_caption = source.trim_start().starts_with("WEBVTT") || opening().take(6).any(|line| span(line).is_some());
    let is_header = |line: &&str| line.starts_with('[') && line.ends_with(']') && stamp(line).is_none();
    // After a title, a time must have a fraction, as those in the log of a chat do not.
    let is_stamped =
        |line: &str| stamp(line).is_some() && line.split(']').next().is_some_and(|time| time.contains('.'));
    let mut body = opening().take(50).filter(|line| !is_header(line));
    let is_lyric = body.next().and_then(stamp).is_some() || body.take(3).any(is_stamped);
    if !is_caption && !is_lyric {
        return Ok(None);
    }
    let source = source.replace("\r\n", "\n").replace('\r', "\n");
    let lines = if is_caption { captions(&source, origin)? } else { lyrics(&source) };
    let (count, limit) = (lines.len(), limits::TIMED_LINES);
    ensure!(count <= limit, "{origin} has {count} timed lines, and the limit is {limit}");
    ensure!(
        lines.iter().all(|line| line.end <= limits::SCORE_SECONDS),
        "{origin} has a time past the limit of 24 hours"
    );
    let lines = in_turn(lines);
    ensure!(!lines.is_empty(), "{origin} has times, but no words at them");
    Ok(Some(lines))
}

/// `00:01,000 --> 00:02,500`, and anything after it.
fn span(line: &str) -> Option<[f64; 2]> {
    let (start, rest) = line.split_once("->").filter(|(start, _)| start.contains(':'))?;
    Some([clock_face(start.trim_end_matches('-').trim())?, clock_face(rest.split_whitespace().next()?)?])
}

fn captions(source: &str, origin: &str) -> Result<Vec<Line>> {
    let mut lines: Vec<Line> = Vec::new();
    let mut is_open = false;
    let mut rows = (1..).zip(source.lines().map(str::trim)).peekable();
    while let Some((number, row)) = rows.next() {
        let is_numbering = rows.peek().is_some_and(|(_, next)| span(next).is_some()) && row.parse::<u32>().is_ok();
        if span(row).is_some() || (row.contains("-->") && row.starts_with(|first: char| first.is_ascii_digit())) {
            let [start, end] = span(row).with_context(|| {
                format!("{origin}:{number}: expected two times, such as 00:00:01,000 --> 00:00:02,500")
            })?;
            ensure!(start <= end, "{origin}:{number}: this line ends before it starts");
            lines.push(Line { start, end, words: String::new() });
            is_open = true;
        } else if let Some(line) = lines.last_mut().filter(|_| is_open && !is_numbering) {
            // Some editors leave a blank line after the times.
            is_open = !row.is_empty() || line.words.is_empty();
            line.words += &(without_markup(row) + if row.is_empty() { "" } else { "\n" });
        }
    }
    Ok(lines)
}

/// `[01:02.50]`, or `[01:02:50]` as some players write it, and what follows.
fn stamp(line: &str) -> Option<(f64, &str)> {
    let (time, rest) = line.strip_prefix('[')?.split_once(']')?;
    let (minutes, seconds) = time.split_once(':')?;
    let has_hours = seconds.contains(':') && seconds.contains('.');
    Some((clock_face(&if has_hours { time.into() } else { format!("{minutes}:{}", seconds.replace(':', ".")) })?, rest))
}

fn lyrics(source: &str) -> Vec<Line> {
    let offset = |line: &str| line.trim().strip_prefix("[offset:")?.strip_suffix(']')?.trim().parse::<i32>().ok();
    let early = f64::from(source.lines().find_map(offset).unwrap_or(0)) / 1000.0;
    let mut lines = Vec::new();
    for mut row in source.lines().map(str::trim) {
        let mut starts = Vec::new();
        while let Some((start, rest)) = stamp(row) {
            starts.push((start - early).max(0.0));
            row = rest.trim_start();
        }
        let words = without_markup(row);
        let room =
            (limits::TIMED_LINES + 1).saturating_sub(lines.len()).min(limits::TEXT_BYTES as usize / words.len().max(1));
        lines.extend(starts.into_iter().take(room).map(|start| Line { start, end: start, words: words.clone() }));
    }
    lines.sort_by(|a, b| a.start.total_cmp(&b.start));
    let starts: Vec<f64> = lines.iter().map(|line| line.start).collect();
    for line in &mut lines {
        let next = starts.get(starts.partition_point(|start| *start <= line.start));
        line.end = next.map_or(line.start + LAST_LYRIC, |next| next.min(line.start + LONGEST_LYRIC));
    }
    lines
}

/// Drops tags such as `<i>`, `<00:01.5>` and `{\an8}`, and keeps a `<` that is only a sign.
fn without_markup(row: &str) -> String {
    const LONGEST_TAG: usize = 200;
    let is_time = |inside: &str| inside.trim_start_matches(|it: char| it.is_ascii_digit()).starts_with(':');
    let (mut plain, mut rest) = (String::new(), row);
    while let Some(start) = rest.find(['<', '{']) {
        plain += &rest[..start];
        let (bracket, inside) = rest[start..].split_at(1);
        let (is_tag, close) = match bracket {
            "<" => {
                (is_time(inside) || inside.starts_with(|first: char| first.is_ascii_alphabetic() || first == '/'), b'>')
            }
            _ => (inside.starts_with('\\'), b'}'),
        };
        let end = inside.bytes().take(LONGEST_TAG).position(|byte| byte == close).filter(|_| is_tag);
        plain += if end.is_some() { "" } else { bracket };
        rest = end.map_or(inside, |end| &inside[end + 1..]);
    }
    plain += rest;
    let plain = html_escape::decode_html_entities(&plain);
    plain.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").replace("\\N", "\n")
}

/// Lines that start together show together, as a translation does. One that starts later takes the other's place.
fn in_turn(mut lines: Vec<Line>) -> Vec<Line> {
    lines.retain(|line| !line.words.trim().is_empty() && line.end - line.start >= INSTANT);
    lines.sort_by(|a, b| a.start.total_cmp(&b.start));
    let mut turns: Vec<Line> = Vec::new();
    for Line { start, end, words } in lines {
        match turns.last_mut() {
            Some(last) if start - last.start < INSTANT => {
                last.words += &format!("\n{}", words.trim());
                last.end = last.end.max(end);
            }
            last => {
                last.into_iter().for_each(|last| last.end = last.end.min(start));
                turns.push(Line { start, end, words: words.trim().into() });
            }
        }
    }
    turns
}
