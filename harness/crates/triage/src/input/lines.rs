//! Decodes a stream and splits it into lines of bounded length.

use std::io::{self, Read};

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::wraps::Unwrapper;
use crate::syntax::breaks;

const BLOCK_LEN: usize = 64 * 1024;
/// A longer line is read in pieces, each with the line's number.
const MAX_LINE_LEN: usize = 256 * 1024;

pub enum Content {
    Text,
    Empty,
    Binary,
    Unsupported { format: &'static str, advice: &'static str },
}

/// Classifies a file by its first bytes.
pub fn content_of(sample: &[u8]) -> Content {
    const UNPACK: &str = "unpack it first";
    const UNSUPPORTED: &[(&[u8], &str, &str)] = &[
        (b"\xfd7zXZ\0", "an xz archive", UNPACK),
        (b"\x28\xb5\x2f\xfd", "a zstd archive", UNPACK),
        (b"BZh9", "a bzip2 archive", UNPACK),
        (b"7z\xbc\xaf", "a 7z archive", UNPACK),
        (b"LPKSHHRH", "a binary journal", "print it with `journalctl --file`"),
    ];
    if let Some(&(_, format, advice)) = UNSUPPORTED.iter().find(|(magic, ..)| sample.starts_with(magic)) {
        return Content::Unsupported { format, advice };
    }
    // `decode` switches to UTF-16 if there is a byte-order mark.
    let (text, ..) = UTF_8.decode(sample);
    // A crash or a log rotation can leave a run of NUL bytes in a text file, so ignore those.
    let characters = || text.chars().filter(|character| *character != '\0');
    let is_junk = |character: &char| character.is_control() && !matches!(character, '\t' | '\n' | '\r' | '\x1b');
    if text.trim().is_empty() && sample.len() < BLOCK_LEN {
        Content::Empty
    } else if characters().filter(is_junk).count() * 20 >= characters().count() {
        Content::Binary
    } else {
        Content::Text
    }
}

/// Calls `on_line` with each line and its number, including the lines before a read error.
///
/// The stream is UTF-8, unless a byte-order mark says that it is UTF-16. Invalid bytes become U+FFFD.
pub fn read(stream: &mut dyn Read, on_line: &mut dyn FnMut(u64, &str)) -> io::Result<()> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    let mut decoded = decoder.encoding(Some(UTF_8)).bom_override(true).build_with_buffer(stream, vec![0; BLOCK_LEN])?;
    let (mut buffer, mut unwrapper, mut number) = (Vec::with_capacity(BLOCK_LEN), None, 1);
    loop {
        let result = decoded.by_ref().take(BLOCK_LEN as u64).read_to_end(&mut buffer);
        let is_last = !matches!(result, Ok(BLOCK_LEN));
        // A block may end in the middle of a character, which then stays in the buffer.
        let text = str::from_utf8(&buffer).or_else(|error| str::from_utf8(&buffer[..error.valid_up_to()]));
        let text = text.unwrap_or_default();

        let unwrapper = unwrapper.get_or_insert_with(|| Unwrapper::detect(text));
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()) {
            match text.as_bytes()[end..] {
                [b'\r', b'\n' | b'\r', ..] => continue,
                [b'\r'] if !is_last => break,
                _ => unwrapper.push(number, text[start..end].trim_end_matches('\r'), on_line),
            }
            // A lone carriage return redraws a progress line. Editors do not count it as a new line.
            number += u64::from(text.as_bytes()[end] == b'\n');
            start = end + 1;
        }
        if is_last {
            unwrapper.push(number, &text[start..], on_line);
            unwrapper.flush(on_line);
            return result.map(drop);
        }
        if text.len() - start > MAX_LINE_LEN {
            let piece = first_piece(&text[start..]);
            unwrapper.push(number, piece, on_line);
            start += piece.len();
        }
        buffer.drain(..start);
    }
}

/// Most of an overlong line, cut between two log records if possible, or else between words.
fn first_piece(line: &str) -> &str {
    let tail = line.floor_char_boundary(line.len() - 16 * 1024);
    let cut = breaks::last_header(&line[tail..]).or_else(|| line[tail..].rfind(' '));
    &line[..tail + cut.unwrap_or(0)]
}
