//! What `files` writes and what `apply` applies.

use indexmap::IndexMap;

use super::value;
use crate::plan::NodeFile;
use crate::scenario::format::{Contents, FileEntry, Manifest};
use crate::scenario::yaml::{self, Node};
use crate::scenario::{Problem, Problems, Text};

pub fn files(written: &IndexMap<Text, FileEntry>, problems: &mut Problems) -> Vec<NodeFile> {
    let file = |(path, entry): (&Text, &FileEntry)| {
        let path = problems.keep(node_path(path));
        let mode = problems.optional(&entry.mode, value::file_mode).unwrap_or(0o644);
        let contents = problems.keep(contents(&entry.contents))?;
        Some(NodeFile { path: path?, contents, mode })
    };
    written.iter().filter_map(file).collect()
}

fn node_path(path: &Text) -> Result<String, Problem> {
    let Some(below_root) = path.strip_prefix('/') else {
        return Err(path.mistake(format!("`{path}` is not an absolute path")).help("start it with `/`"));
    };
    if below_root.split('/').any(|part| matches!(part, "" | "." | "..")) {
        let mistake = path.mistake(format!("`{path}` is not the plain path of a file"));
        return Err(mistake.help("end it with the file's name, and leave out `.`, `..` and `//`"));
    }
    Ok(path.to_string())
}

fn contents(written: &Contents) -> Result<Vec<u8>, Problem> {
    match written {
        Contents::Text(text) => Ok(text.as_bytes().to_vec()),
        Contents::From(path) => std::fs::read(value::existing_file(path)?)
            .map_err(|error| path.mistake(format!("cannot read {}: {error}", path.path().display()))),
    }
}

/// The manifests as one YAML stream. What they say is for the API server to judge: its refusal may be the point.
pub fn stream(written: &[Manifest], problems: &mut Problems) -> String {
    let document = |manifest: &Manifest| match manifest {
        Manifest::Text(text) if !text.contains(':') => {
            Err(text.mistake("this is not a manifest").help(format!("to apply a file, write `{{from: {text}}}`")))
        }
        Manifest::Text(text) => Ok(text.to_string()),
        Manifest::From(path) => value::source(path).map(|source| source.text.clone()),
        Manifest::Object(object) => inline(object),
    };
    // With a leading `---`, kubectl does not take a stream that starts with JSON to be JSON throughout.
    let documents = written.iter().filter_map(|manifest| problems.keep(document(manifest)));
    documents.map(|text| format!("---\n{text}{}", if text.ends_with('\n') { "" } else { "\n" })).collect()
}

fn inline(object: &Node) -> Result<String, Problem> {
    match ["apiVersion", "kind"].into_iter().find(|key| object.get(key).is_none()) {
        Some(key) => {
            let mistake = object.span.mistake(format!("this manifest has no `{key}`"));
            Err(mistake.help("add it, or name a file with `from` and no other key"))
        }
        None => Ok(yaml::from_json(&object.to_json())),
    }
}
