//! What `files` writes and what `apply` applies.

use indexmap::IndexMap;

use super::value;
use crate::plan::{Manifests, NodeFile};
use crate::scenario::format::{Contents, FileEntry, Manifest};
use crate::scenario::yaml::{self, Node};
use crate::scenario::{Files, Problem, Problems, Shared, Text};

pub fn files(written: &IndexMap<Text, FileEntry>, read: &Files, problems: &mut Problems) -> Vec<NodeFile> {
    let file = |(path, entry): (&Text, &FileEntry)| {
        let path = problems.keep(node_path(path));
        let mode = problems.optional(&entry.mode, value::file_mode).unwrap_or(0o644);
        let contents = problems.keep(contents(&entry.contents, read))?;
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

fn contents(written: &Contents, read: &Files) -> Result<Shared<Vec<u8>>, Problem> {
    match written {
        Contents::Text(text) => Ok(text.as_bytes().to_vec().into()),
        Contents::From(path) => read.bytes.get_or_read(&path.path(), || {
            std::fs::read(value::existing_file(path)?)
                .map_err(|error| path.mistake(format!("cannot read {}: {error}", path.path().display())))
        }),
    }
}

/// What they say is for the API server to judge: its refusal may be the point.
pub fn manifests(written: &[Manifest], read: &Files, problems: &mut Problems) -> Manifests {
    let document = |manifest: &Manifest| match manifest {
        Manifest::Text(text) if !text.contains(':') => {
            Err(text.mistake("this is not a manifest").help(format!("to apply a file, write `{{from: {text}}}`")))
        }
        Manifest::Text(text) => Ok(text.to_string().into()),
        Manifest::From(path) => read.texts.get_or_read(&path.path(), || Ok(value::source(path)?.text.clone())),
        Manifest::Object(object) => inline(object).map(Shared::from),
    };
    Manifests(written.iter().filter_map(|manifest| problems.keep(document(manifest))).collect())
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
