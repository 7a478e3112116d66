//! Files to upload to a container.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use tokio::io::DuplexStream;
use tokio::task::{JoinHandle, spawn_blocking};
use tokio_util::io::{ReaderStream, SyncIoBridge};

const CHUNK: usize = 1 << 20;

#[derive(Clone, Default)]
pub struct Archive {
    files: Vec<(String, Source)>,
}

#[derive(Clone)]
enum Source {
    Text(Vec<u8>),
    Program(PathBuf),
    Tree(PathBuf),
}

impl Archive {
    /// Adds a file, which is executable if it starts with `#!`.
    pub fn text(&mut self, path: &str, contents: impl Into<Vec<u8>>) {
        self.files.push((path.to_owned(), Source::Text(contents.into())));
    }

    /// Adds a copy of a local executable.
    pub fn program(&mut self, path: &str, from: &Path) {
        self.files.push((path.to_owned(), Source::Program(from.to_owned())));
    }

    /// Adds a copy of a local file or folder, with its modes and owners. Symbolic links stay links.
    pub fn tree(&mut self, path: &str, from: &Path) {
        self.files.push((path.to_owned(), Source::Tree(from.to_owned())));
    }

    /// The archive as it is being packed, since programs can add up to hundreds of megabytes, and the task that packs it.
    pub(crate) fn pack(self) -> (ReaderStream<DuplexStream>, JoinHandle<io::Result<()>>) {
        let (reader, writer) = tokio::io::duplex(CHUNK);
        (ReaderStream::with_capacity(reader, CHUNK), spawn_blocking(move || self.write(SyncIoBridge::new(writer))))
    }

    fn write(&self, to: impl Write) -> io::Result<()> {
        let mut tar = tar::Builder::new(BufWriter::with_capacity(CHUNK, to));
        tar.follow_symlinks(false);
        for (path, source) in &self.files {
            let path = path.trim_start_matches('/');
            let (size, executable, contents): (u64, bool, Box<dyn Read>) = match source {
                Source::Text(bytes) => (bytes.len() as u64, bytes.starts_with(b"#!"), Box::new(bytes.as_slice())),
                Source::Program(from) => (from.metadata()?.len(), true, Box::new(File::open(from)?)),
                Source::Tree(from) => {
                    if from.is_dir() { tar.append_dir_all(path, from) } else { tar.append_path_with_name(from, path) }?;
                    continue;
                }
            };
            let mut header = tar::Header::new_gnu();
            header.set_size(size);
            header.set_mode(if executable { 0o755 } else { 0o644 });
            // systemd and logrotate treat a modification time of zero as missing.
            header.set_mtime(1);
            tar.append_data(&mut header, path, contents)?;
        }
        tar.into_inner()?.flush()
    }
}

pub(crate) fn stream(file: File) -> ReaderStream<tokio::fs::File> {
    ReaderStream::with_capacity(file.into(), CHUNK)
}
