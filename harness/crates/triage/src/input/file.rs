//! Tells the format of one file, and reads it if it is text.

use std::io::{self, Read};

use super::layout::{self, Role};
use super::lines::{self, Content};
use crate::quoting::one_line;
use crate::scan::{Emit, Event, Log, LogId, Source};
use crate::text::truncate;
use crate::versions;

const SAMPLE_LEN: u64 = 64 * 1024;

pub enum Archive {
    Gzip,
    Zip,
    Tar,
}

/// The first bytes of a file.
pub struct Sample {
    pub bytes: Vec<u8>,
    pub error: Option<io::Error>,
}

impl Sample {
    pub fn of(stream: &mut dyn Read) -> Self {
        let mut bytes = Vec::new();
        let error = stream.take(SAMPLE_LEN).read_to_end(&mut bytes).err();
        Self { bytes, error }
    }

    /// The name is no guide, since attachments are often renamed to get past an upload filter.
    pub fn archive(&self) -> Option<Archive> {
        match self.bytes[..] {
            [0x1f, 0x8b, ..] => Some(Archive::Gzip),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Archive::Zip),
            _ => (self.bytes.get(257..262) == Some(b"ustar")).then_some(Archive::Tar),
        }
    }
}

/// `stream` is the whole file, including its sample.
pub fn read_text(
    (id, file): (LogId, Option<&str>),
    sample: &Sample,
    stream: &mut dyn Read,
    on_line: &mut dyn FnMut(&str),
    emit: Emit,
) -> io::Result<Content> {
    let content = lines::content_of(&sample.bytes);
    if !matches!(content, Content::Text) {
        return Ok(content);
    }
    let read = match file.map_or(Role::Log(None), layout::role_of) {
        Role::Ignored => Ok(()),
        Role::Description(topic) => lines::read(stream, &mut |_, line| {
            on_line(line);
            versions::find(&format!("{topic} {line}"), |product, found| emit(Event::Version(product, found.into())));
        }),
        Role::Log(component) => {
            let file = file.map(|file| one_line(truncate(file, 512)));
            let mut log = Log::new(emit, id, Source { file, component: component.map(one_line) });
            let read = lines::read(stream, &mut |number, line| {
                on_line(line);
                log.read(number, line);
            });
            log.finish();
            read
        }
    };
    read.map(|()| Content::Text)
}
