//! Reads a file, folder, archive or stream as lines of text, in bounded memory.

mod expansion;
mod file;
mod folder;
mod layout;
mod lines;
mod parallel;
mod reader;
mod wraps;

pub use reader::{ReadError, read_path, read_path_with, read_stream};
