//! Walks a folder, and reads its plain files ahead on other threads.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use walkdir::WalkDir;

use super::expansion::Expansion;
use super::file::{self, Sample};
use super::parallel::{self, Outbox};
use crate::scan::{Ahead, Event, LogId};

pub enum Item {
    /// A file that is still to be read. How far an archive may expand depends on the files before it.
    Unread(Box<Entry>),
    Event(Event),
    /// The end of a file's events, and how many bytes of it were read.
    Read(u64),
    /// What could not be read, and why.
    Failed(Box<(String, io::Error)>),
}

pub struct Entry {
    pub path: PathBuf,
    /// Its path within the folder.
    pub name: String,
}

/// Calls `gather` with the items of each file in turn. With one thread, it gets every file unread.
pub fn read<R>(folder: &Path, threads: usize, gather: impl FnOnce(&mut dyn Iterator<Item = Item>) -> R) -> R {
    // Links are not followed: /var/log/containers only repeats /var/log/pods.
    let mut items = WalkDir::new(folder).sort_by_file_name().into_iter().filter_map(|entry| match entry {
        Ok(entry) => entry.file_type().is_file().then(|| {
            let name = entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_string_lossy().into_owned();
            Item::Unread(Box::new(Entry { path: entry.into_path(), name }))
        }),
        Err(error) => Some(Item::Failed(Box::new(("a folder".to_owned(), io::Error::other(error))))),
    });
    if threads < 2 {
        return gather(&mut items);
    }
    let work = |ahead: &mut Ahead, (index, item), outbox: &mut Outbox<Item>| match item {
        Item::Unread(entry) => read_ahead(LogId::Ahead(index), entry, ahead, outbox),
        other => outbox.push(other, 0),
    };
    parallel::in_order(threads, items.enumerate(), work, gather)
}

fn read_ahead(id: LogId, entry: Box<Entry>, ahead: &mut Ahead, outbox: &mut Outbox<Item>) {
    let sampled = File::open(&entry.path).map(|mut opened| (Sample::of(&mut opened), opened));
    let Some((sample, rest)) = sampled.ok().filter(|(sample, _)| sample.archive().is_none() && sample.error.is_none())
    else {
        return outbox.push(Item::Unread(entry), 0);
    };
    let meter = Rc::<Expansion>::default();
    let mut stream = meter.clone().packed(sample.bytes.as_slice().chain(rest));
    let read = file::read_text((id, Some(&entry.name)), &sample, &mut stream, &mut |_| {}, &mut |mut event| {
        ahead.classify(&mut event);
        let size = event.size();
        outbox.push(Item::Event(event), size);
    });
    outbox.push(Item::Read(meter.packed.get()), 0);
    if let Err(error) = read {
        outbox.push(Item::Failed(Box::new((entry.name, error))), 0);
    }
}
