//! Node images: assembled from packages or binaries, or published by kind.

mod assemble;
mod base;
mod binaries;
mod conda;
mod conda_package;
mod contents;
mod ensure;
mod layer;
mod programs;
pub mod registry;
mod supplied;
mod temporary;

pub use assemble::default_cgroup_driver;
pub use base::{obtain as base, with_services};
pub use binaries::Binaries;
pub use conda::{Catalogue, nearest, releases};
pub use conda_package::extract as extract_conda;
pub use contents::{Contents, KindContents};
pub use ensure::Fetch;
use kuberepro_engine::{Engine, ImageInfo};
use kuberepro_scenario::plan::Image;
pub use supplied::assemble as of_own_build;
pub use temporary::{in_container, with_host_proxies};

use crate::support::error::HarnessError;

/// Returns the image, building or pulling it first if the engine does not have it.
pub async fn obtain(engine: &Engine, image: &Image, fetch: Fetch) -> Result<ImageInfo, HarnessError> {
    match image {
        Image::Assembled(version) => assemble::obtain(engine, *version, fetch).await,
        Image::Published(reference) if Binaries::of(reference).is_some() => supplied::find(engine, reference).await,
        Image::Published(reference) => ensure::pulled(engine, reference, fetch).await,
    }
}
