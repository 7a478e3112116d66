//! The Docker engine. No other module knows bollard.

mod archive;
mod container;
mod credentials;
mod endpoint;
mod exec;
mod host;
mod image;
mod lines;
mod network;
mod ownership;
mod pulse;
pub mod reference;
mod removal;
mod terminal;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use bollard::Docker;
use tokio::sync::RwLock;

pub use archive::Archive;
pub use container::{CAPABILITIES, Container, ContainerSpec, Purpose};
pub use credentials::password_for;
pub use exec::{Command, Output};
pub use host::Host;
pub use image::{ImageInfo, ImageSettings};
pub use network::Subnet;
pub use ownership::{Group, KeptNode, Sweep};
pub use removal::Swept;

use endpoint::Endpoint;
use ownership::Owner;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no Docker engine answers at {host} ({chosen_by}): {reason}")]
    Unreachable { host: String, chosen_by: String, reason: String },
    #[error("{0}")]
    Unusable(String),
    #[error("Docker could not pull {image}: {reason}")]
    NoImage { image: String, reason: String },
    #[error("Docker could not {doing}: {reason}")]
    Refused { doing: String, reason: String },
}

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone)]
pub struct Engine {
    docker: Docker,
    host: Arc<Host>,
    owner: Arc<Owner>,
    /// Held for reading while an object is being made, so that a sweep cannot overtake it.
    making: Arc<RwLock<()>>,
    has_hung: Arc<AtomicBool>,
}

impl Engine {
    /// Connects to the engine that the docker CLI would use.
    pub async fn connect() -> Result<Self> {
        let endpoint = Endpoint::find()?;
        let docker = endpoint.connect().await?;
        let owner = Arc::new(Owner::new(&endpoint.host)?);
        let host = Host::ask(&docker, endpoint.host).await?;
        Ok(Self { docker, host: Arc::new(host), owner, making: Arc::default(), has_hung: Arc::default() })
    }

    pub fn host(&self) -> &Host {
        &self.host
    }

    /// Runs a request that makes an object to its end, even if the caller is cancelled.
    async fn make<T: Send + 'static>(&self, request: impl Future<Output = T> + Send + 'static) -> T {
        let making = Arc::clone(&self.making).read_owned().await;
        let task = tokio::spawn(async move {
            let made = request.await;
            drop(making);
            made
        });
        task.await.expect("a request to Docker does not panic")
    }
}

trait Doing<T> {
    fn doing(self, what: &str) -> Result<T>;

    /// Like `doing`, where "no such object" is an answer.
    fn if_found(self, what: &str) -> Result<Option<T>>;
}

impl<T> Doing<T> for std::result::Result<T, bollard::errors::Error> {
    fn doing(self, what: &str) -> Result<T> {
        self.map_err(|error| Error::Refused { doing: what.to_owned(), reason: reason(&error) })
    }

    fn if_found(self, what: &str) -> Result<Option<T>> {
        match self {
            Err(bollard::errors::Error::DockerResponseServerError { status_code: 404, .. }) => Ok(None),
            other => other.map(Some).doing(what),
        }
    }
}

fn reason(error: &bollard::errors::Error) -> String {
    use bollard::errors::Error::{DockerResponseServerError, DockerStreamError};
    match error {
        DockerResponseServerError { message, .. } | DockerStreamError { error: message } => message.clone(),
        other => crate::obstacle::root_cause(other),
    }
}

fn io_failure(what: &str, error: &std::io::Error) -> Error {
    Error::Refused { doing: what.to_owned(), reason: error.to_string() }
}
