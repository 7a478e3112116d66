//! The contents of the files that scenarios name, held once however many cases use them.

use std::collections::HashMap;
use std::fmt;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use sha2::{Digest, Sha256};

use super::Problem;

/// Contents that a clone does not copy.
pub struct Shared<T>(Arc<(T, OnceLock<String>)>);

impl<T> From<T> for Shared<T> {
    fn from(contents: T) -> Self {
        Self(Arc::new((contents, OnceLock::new())))
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.0
    }
}

/// Their SHA-256, which is computed once, since cases are compared by this form.
impl<T: AsRef<[u8]>> fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (contents, digest) = &*self.0;
        f.write_str(digest.get_or_init(|| hex::encode(Sha256::digest(contents))))
    }
}

/// The files that have been read so far.
#[derive(Debug, Default)]
pub struct Files {
    pub bytes: ByPath<Vec<u8>>,
    pub texts: ByPath<String>,
}

#[derive(Debug, Default)]
pub struct ByPath<T: AsRef<[u8]>>(Mutex<HashMap<PathBuf, Shared<T>>>);

impl<T: AsRef<[u8]>> ByPath<T> {
    pub fn get_or_read(&self, path: &Path, read: impl FnOnce() -> Result<T, Problem>) -> Result<Shared<T>, Problem> {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(&path) {
            known.insert(path.clone(), read()?.into());
        }
        Ok(known[&path].clone())
    }
}
