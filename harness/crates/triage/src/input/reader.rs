use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;
use std::rc::Rc;
use std::thread::available_parallelism;

use flate2::bufread::MultiGzDecoder;

use super::expansion::{Expansion, MAX_GIB, MAX_RATIO};
use super::file::{self, Archive, Sample};
use super::folder::{self, Item};
use super::lines::Content;
use crate::quoting::one_line;
use crate::report::Triage;
use crate::scan::{LogId, Scanner};

/// How deeply archives may nest. A `.tar.gz` in a `.zip` is three layers.
const MAX_LAYERS: u8 = 5;
const MAX_WARNINGS: usize = 20;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot read {name}")]
    Unreadable { name: String, source: io::Error },
    #[error("{name} is empty")]
    Empty { name: String },
    #[error("{name} is binary data, not a log or a .gz, .tar.gz or .zip of logs")]
    Binary { name: String },
    #[error("{name} is {format}; {advice}")]
    Unsupported { name: String, format: &'static str, advice: &'static str },
    #[error("{name} holds no logs; pass a log file, or a folder or archive that contains some")]
    NoLogs { name: String },
    #[error(
        "{name} expands past the limit of {MAX_GIB} GiB or {MAX_RATIO} times its size; \
         if you trust it, unpack it and pass the unpacked file or folder instead"
    )]
    ExpandsTooFar { name: String },
}

/// Reads a report: a file, a folder of logs, or an archive of either. `-` is standard input.
pub fn read_path(path: &Path) -> Result<Triage, ReadError> {
    read_on_threads(path, available_parallelism().map_or(1, usize::from), &mut |_| {})
}

/// Like [`read_path`], and also calls `on_line` with each line. For that, it reads a folder's files in turn.
pub fn read_path_with(path: &Path, on_line: &mut dyn FnMut(&str)) -> Result<Triage, ReadError> {
    read_on_threads(path, 1, on_line)
}

fn read_on_threads(path: &Path, threads: usize, on_line: &mut dyn FnMut(&str)) -> Result<Triage, ReadError> {
    if path == Path::new("-") {
        return Input::new("standard input", on_line).read_whole(&mut io::stdin().lock());
    }
    let input = Input::new(&path.to_string_lossy(), on_line);
    if path.is_dir() {
        return folder::read(path, threads, |items| input.read_folder(items));
    }
    match File::open(path) {
        Ok(mut file) => input.read_whole(&mut file),
        Err(source) => Err(ReadError::Unreadable { name: input.name, source }),
    }
}

/// Reads a report from a stream, which errors call `name`.
pub fn read_stream(name: &str, mut stream: impl Read) -> Result<Triage, ReadError> {
    Input::new(name, &mut |_| {}).read_whole(&mut stream)
}

struct Input<'a> {
    name: String,
    scanner: Scanner,
    on_line: &'a mut dyn FnMut(&str),
    expansion: Rc<Expansion>,
    warnings: Vec<String>,
}

impl<'a> Input<'a> {
    fn new(name: &str, on_line: &'a mut dyn FnMut(&str)) -> Self {
        let (scanner, expansion) = (Scanner::default(), Rc::default());
        Self { name: one_line(name), scanner, on_line, expansion, warnings: Vec::new() }
    }

    fn read_whole(mut self, stream: &mut dyn Read) -> Result<Triage, ReadError> {
        let result = self.read(None, stream, 0);
        let name = self.name.clone();
        match result {
            _ if self.expansion.exceeded.get() => Err(ReadError::ExpandsTooFar { name }),
            Err(source) if !self.has_text() => Err(ReadError::Unreadable { name, source }),
            Err(error) => {
                self.warn(&name, &error);
                self.finish()
            }
            Ok(Content::Empty) => Err(ReadError::Empty { name }),
            Ok(Content::Binary) => Err(ReadError::Binary { name }),
            Ok(Content::Unsupported { format, advice }) => Err(ReadError::Unsupported { name, format, advice }),
            Ok(Content::Text) => self.finish(),
        }
    }

    fn read_folder(mut self, items: &mut dyn Iterator<Item = Item>) -> Result<Triage, ReadError> {
        for item in items {
            match item {
                Item::Event(event) => self.scanner.apply(event),
                Item::Read(bytes) => self.expansion.packed.update(|packed| packed + bytes),
                Item::Failed(failed) => self.warn(&failed.0, &failed.1),
                Item::Unread(entry) => {
                    let read = File::open(&entry.path).and_then(|mut file| self.read(Some(&entry.name), &mut file, 0));
                    if self.expansion.exceeded.get() {
                        return Err(ReadError::ExpandsTooFar { name: one_line(&entry.path.to_string_lossy()) });
                    }
                    if let Err(error) = read {
                        self.warn(&entry.name, &error);
                    }
                }
            }
        }
        self.finish()
    }

    fn finish(self) -> Result<Triage, ReadError> {
        match self.warnings.first() {
            _ if self.has_text() => Ok(Triage { warnings: self.warnings, ..self.scanner.finish() }),
            Some(warning) => Err(ReadError::Unreadable { name: self.name, source: io::Error::other(warning.clone()) }),
            None => Err(ReadError::NoLogs { name: self.name }),
        }
    }

    fn has_text(&self) -> bool {
        self.scanner.log_count > 0
    }

    fn read(&mut self, file: Option<&str>, stream: &mut dyn Read, layers: u8) -> io::Result<Content> {
        if layers > MAX_LAYERS {
            return Err(io::Error::other("its archives are nested too deep; unpack it first"));
        }
        let sample = Sample::of(stream);
        let mut stream: Box<dyn Read> = Box::new(sample.bytes.as_slice().chain(stream));
        if layers == 0 {
            stream = Box::new(self.expansion.clone().packed(stream));
        }
        let content = match sample.archive() {
            Some(Archive::Gzip) => {
                // Keep the buffer small: bytes that are read ahead raise the expansion limit.
                let decoder = MultiGzDecoder::new(BufReader::with_capacity(4096, stream));
                let mut unpacked = self.expansion.clone().unpacked(decoder);
                self.read(file.map(|file| file.trim_end_matches(".gz")), &mut unpacked, layers + 1)
            }
            Some(Archive::Zip) => self.read_zip(&mut stream, layers + 1),
            Some(Archive::Tar) => self.read_tar(&mut stream, layers + 1),
            None => {
                let id = LogId::InTurn(self.scanner.log_count);
                file::read_text((id, file), &sample, &mut stream, self.on_line, &mut |event| self.scanner.apply(event))
            }
        };
        sample.error.map_or(content, Err)
    }

    fn read_tar(&mut self, stream: &mut dyn Read, layers: u8) -> io::Result<Content> {
        for entry in tar::Archive::new(stream).entries()? {
            let entry = entry?;
            if entry.header().entry_type().is_file() {
                let file = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
                self.read(Some(&file), &mut { entry }, layers)?;
            }
        }
        Ok(Content::Text)
    }

    fn read_zip(&mut self, stream: &mut dyn Read, layers: u8) -> io::Result<Content> {
        // A zip's index is at its end, so the stream has to be saved to a seekable file.
        let mut spooled = tempfile::tempfile()?;
        io::copy(stream, &mut spooled)?;
        spooled.rewind()?;
        let mut archive = zip::ZipArchive::new(BufReader::new(spooled))?;
        for index in 0..archive.len() {
            let entry = archive.by_index(index)?;
            self.expansion.check(entry.size())?;
            if entry.is_file() {
                let file = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
                self.read(Some(&file), &mut self.expansion.clone().unpacked(entry), layers)?;
            }
        }
        Ok(Content::Text)
    }

    fn warn(&mut self, name: &str, error: &dyn std::error::Error) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(one_line(&format!("{name} could not be read to its end: {error}")));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::write::GzEncoder;
    use serde_json::json;

    use super::*;

    fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
        let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
        encoder.write_all(bytes.as_ref()).unwrap();
        encoder.finish().unwrap()
    }

    /// More distinct errors than are kept. Later nodes repeat some of them, and so evict others.
    fn journal(node: usize) -> String {
        let line = |index: usize| {
            let (time, widget) = (format!("10:{node:02}:{:02}", index / 5), index * (node + 1) % 170);
            format!("May 02 {time} n kubelet[7]: E0502 {time}.000001 7 a.go:1] widget w{widget}x is cold\n")
        };
        let exit = "May 02 10:30:00 n systemd[1]: kubelet.service: Main process exited, code=exited, status=1/FAILURE";
        format!("Kubernetes version: v1.{}.1\n{}{exit}\n", 20 + node, (0..200).map(line).collect::<String>())
    }

    #[test]
    fn a_folder_gives_the_same_on_any_number_of_threads() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
        (0..10).for_each(|node| write(&format!("{node}.log"), journal(node).as_bytes()));
        write("3.log.gz", &gzip(journal(11)));
        write("4.log.gz", &gzip(journal(12))[..400]);
        write("5-crash.log", b"panic: no widget\n\ngoroutine 1 [running]:\nmain.main()\n\t/a/main.go:1 +0x1\n");
        write("6-empty.log", b"");
        write("kind-version.txt", b"kind v0.23.0 go1.21.10 linux/amd64\n");
        let read = |threads| {
            let triage = read_on_threads(folder.path(), threads, &mut |_| {}).unwrap();
            assert!(triage.omitted > 0 && triage.warnings.len() == 1);
            assert_eq!(triage.failures[0].file.as_deref(), Some("5-crash.log"));
            json!([triage, triage.weak, triage.prose])
        };
        assert_eq!([read(2), read(7)], [read(1), read(1)]);
    }

    #[test]
    fn files_that_were_read_ahead_count_towards_the_limit_on_expansion() {
        let folder = tempfile::tempdir().unwrap();
        let mut header = tar::Header::new_gnu();
        header.set_size(9 << 20);
        let mut archive = tar::Builder::new(Vec::new());
        archive.append_data(&mut header, ".git/pack", "a".repeat(9 << 20).as_bytes()).unwrap();
        std::fs::write(folder.path().join("b.tar.gz"), gzip(archive.into_inner().unwrap())).unwrap();
        let read = |threads| read_on_threads(folder.path(), threads, &mut |_| {});
        assert!(matches!(read(2), Err(ReadError::ExpandsTooFar { .. })));
        std::fs::write(folder.path().join("a.log"), journal(0)).unwrap();
        assert!(read(1).is_ok() && read(2).is_ok());
    }
}
