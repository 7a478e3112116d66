//! The files under `node/`, which are embedded in the binary.

use include_dir::{Dir, DirEntry, include_dir};

static NODE: Dir = include_dir!("$CARGO_MANIFEST_DIR/node");

/// A file's path in a node, and its text.
pub type NodeFile = (String, &'static str);

/// The files that are copied into every node before it boots, whatever its image.
pub fn of_any_node() -> Vec<NodeFile> {
    tree("any")
}

/// The files that are built into an assembled image. It must also boot under kind, which does not copy in `any/`.
pub fn of_assembled_image() -> Vec<NodeFile> {
    const NEEDED: [&str; 7] =
        ["isolate", "redirect-dns", "image-config", "image-root", "pack-image", "pack-layer", "restore-layers"];
    let needed = |(path, _): &NodeFile| NEEDED.iter().any(|name| *path == format!("/kuberepro/{name}"));
    tree("assembled").into_iter().chain(of_any_node().into_iter().filter(needed)).collect()
}

/// One file, by its path below `node/`.
pub fn text(path: &str) -> &'static str {
    let file = NODE.get_file(path).and_then(include_dir::File::contents_utf8);
    file.unwrap_or_else(|| panic!("node/{path} is embedded"))
}

/// A script that may call `start_containerd` and `stop_containerd`.
pub fn with_containerd(path: &str) -> String {
    [text("containerd"), text(path)].concat()
}

/// A script that may call `log_in`, `api` and `is_ready`.
pub fn with_api(path: &str) -> String {
    [text("api"), text(path)].concat()
}

fn tree(root: &str) -> Vec<NodeFile> {
    let mut files = Vec::new();
    let mut pending: Vec<_> = NODE.get_entry(root).into_iter().collect();
    while let Some(entry) = pending.pop() {
        pending.extend(entry.children());
        if let DirEntry::File(file) = entry {
            let path = file.path().to_string_lossy();
            files.push((path[root.len()..].to_owned(), text(&path)));
        }
    }
    files.sort();
    files
}
