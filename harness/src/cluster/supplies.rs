//! The images and tools of a case, gathered before anything boots.

use futures_util::future::try_join_all;
use indexmap::IndexMap;

use crate::arch::Arch;
use crate::engine::{Engine, Host, ImageInfo};
use crate::image::{self, Contents, Fetch};
use crate::obstacle::Obstacle;
use crate::plan::{Action, Case, Image, Joiner, NodeSpec, ToolSource};
use crate::tools::{Tool, Toolbox};
use crate::version::Version;

use super::limits;

pub struct Supplies {
    /// One for each node.
    pub(super) nodes: Vec<NodeImage>,
    pub(super) upgrades: IndexMap<Image, NodeImage>,
    pub tools: Vec<Tool>,
    /// Why there is no yurthub. It matters only to a join that gets as far as needing one.
    pub(super) no_yurthub: Option<Obstacle>,
}

pub(super) struct NodeImage {
    pub image: ImageInfo,
    pub contents: Contents,
}

impl Supplies {
    pub async fn gather(engine: &Engine, case: &Case, toolbox: &Toolbox, fetch: Fetch) -> Result<Self, Obstacle> {
        limits::check_cluster(&case.cluster)?;
        let arch = engine.host().arch;
        let mut wanted = Wanted::new();
        wanted.extend(toolbox.overridden_names().into_iter().map(|name| (name.to_owned(), None)));
        wanted.extend(case.tools.iter().map(|(name, source)| (name.clone(), Some(source.clone()))));
        let runs_yurtadm = case.steps.iter().any(|it| matches!(it.action, Action::Join { with: Joiner::Yurtadm, .. }));
        if runs_yurtadm {
            wanted.entry("yurtadm".to_owned()).or_default();
        }

        // Whatever can be refused without an image is, since building one takes a while.
        for (index, spec) in case.nodes.iter().enumerate() {
            if let Image::Assembled(kubernetes) = spec.image {
                case.check_patches(index, kubernetes).map_err(Obstacle::Unavailable)?;
                admit(engine.host(), spec, kubernetes, &mut wanted)?;
            }
        }
        let mut tools = Vec::new();
        get_further(toolbox, &wanted, arch, &mut tools).await?;
        let nodes = try_join_all(case.nodes.iter().map(|spec| NodeImage::obtain(engine, &spec.image, fetch))).await?;
        for (index, (spec, node)) in case.nodes.iter().zip(&nodes).enumerate() {
            case.check_patches(index, node.contents.kubernetes).map_err(Obstacle::Unavailable)?;
            admit(engine.host(), spec, node.contents.kubernetes, &mut wanted)?;
        }
        get_further(toolbox, &wanted, arch, &mut tools).await?;

        let mut upgrades = IndexMap::new();
        for image in case.upgrades() {
            let target = NodeImage::obtain(engine, image, fetch).await?;
            limits::check_node(engine.host(), target.contents.kubernetes, None)?;
            upgrades.insert(image.clone(), target);
        }

        let mut no_yurthub = None;
        if runs_yurtadm && !wanted.contains_key("yurthub") {
            let same_release = case.tools.get("yurtadm").filter(|source| matches!(source, ToolSource::Release(_)));
            match toolbox.get("yurthub", same_release, arch).await {
                Ok(yurthub) => tools.push(yurthub),
                Err(error) => no_yurthub = Some(error.into()),
            }
        }
        Ok(Self { nodes, upgrades, tools, no_yurthub })
    }
}

/// Each tool, and what the scenario says of it.
type Wanted = IndexMap<String, Option<ToolSource>>;

/// Checks that the host can run a node, and adds the tools of its runtime.
fn admit(host: &Host, spec: &NodeSpec, kubernetes: Version, wanted: &mut Wanted) -> Result<(), Obstacle> {
    limits::check_node(host, kubernetes, spec.cgroup_namespace)?;
    for (name, release) in &spec.runtime.serving(kubernetes).map_err(Obstacle::Unavailable)?.tools {
        wanted.entry(name.clone()).or_insert(Some(ToolSource::Release(*release)));
    }
    Ok(())
}

/// Gets the tools that have become wanted since the last call.
async fn get_further(toolbox: &Toolbox, wanted: &Wanted, arch: Arch, tools: &mut Vec<Tool>) -> Result<(), Obstacle> {
    for (name, source) in &wanted[tools.len()..] {
        tools.push(toolbox.get(name, source.as_ref(), arch).await?);
    }
    Ok(())
}

impl NodeImage {
    async fn obtain(engine: &Engine, wanted: &Image, fetch: Fetch) -> Result<Self, Obstacle> {
        let image = image::obtain(engine, wanted, fetch).await?;
        let contents = match *wanted {
            Image::Assembled(kubernetes) => Contents { kubernetes, predates_private_cgroups: false },
            Image::Published(_) => Contents::read(engine, &image).await?,
        };
        Ok(Self { image, contents })
    }
}
