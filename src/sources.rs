//! The bytes that a host hands the core, and the names that they go by. Nothing here touches a disk.

use std::{path::Path, sync::Arc};

use anyhow::{Result, ensure};

/// Gives the bytes of a file that a show names, or refuses if there are more than a limit.
pub type Reader = Arc<dyn Fn(&Path, u64) -> Result<Vec<u8>> + Send + Sync>;

/// The path that stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// How messages name an input.
pub fn input_name(path: &Path) -> String {
    if is_standard_stream(path) { "standard input".into() } else { path.display().to_string() }
}

pub fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// How the files that people mistake for text begin.
const DOCUMENTS: [(&[u8], &str); 4] = [
    (b"{\\rtf", "rich text (RTF)"),
    (b"PK\x03\x04", "a word processor's document, such as a .docx, or another ZIP archive"),
    (b"\xd0\xcf\x11\xe0", "a Word document (.doc)"),
    (b"%PDF-", "a PDF"),
];

/// Decodes UTF-8, or UTF-16 that has a byte order mark.
pub fn decode(bytes: &[u8], path: &Path) -> Result<String> {
    if let Some((_, format)) = DOCUMENTS.iter().find(|(signature, _)| bytes.starts_with(signature)) {
        anyhow::bail!("{} is {format}; save it as plain text in UTF-8", input_name(path));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    for (found, sign, problem) in [
        (malformed, char::REPLACEMENT_CHARACTER, "this is not UTF-8 text, and may be in a legacy encoding"),
        (text.contains('\0'), '\0', "there is a NUL, so this is binary or UTF-16 with no byte order mark"),
    ] {
        ensure!(
            !found,
            "{}:{}: {problem}; save it as UTF-8",
            input_name(path),
            line_at(&text, text.find(sign).unwrap_or(0))
        );
    }
    Ok(text.into_owned())
}

/// The line, counted from 1, that holds a byte.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}
