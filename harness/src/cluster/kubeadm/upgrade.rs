//! `kubeadm upgrade`, in the order of its manual: kubeadm, the cluster, and then the kubelet.

use super::preflight;
use crate::cluster::flags::Flags;
use crate::cluster::node::Node;
use crate::cluster::{Cluster, Halt};
use crate::engine::{Command, ContainerSpec, Engine, Group, ImageInfo, Purpose, Sweep};
use crate::evidence::Transcript;
use crate::image::files;
use crate::obstacle::Obstacle;
use crate::plan::Image;

/// An assembled image's CoreDNS is absent or not what its tag says, and the job wants an image that other nodes lack.
const UNPASSABLE: &str = "corednsunsupportedplugins,corednsmigration,createjob";
const INSTALL_KUBEADM: &str = "cd /var/tmp/upgrade; mv kubeadm kubectl /usr/bin
    [ ! -e images.tar ] || { ctr --namespace k8s.io images import images.tar; rm images.tar; }";
const INSTALL_KUBELET: &str = "mv /var/tmp/upgrade/kubelet /usr/bin; systemctl restart kubelet";

impl Cluster<'_> {
    pub(in crate::cluster) async fn upgrade(
        &mut self,
        index: usize,
        to: &Image,
        words: &[String],
        transcript: &mut Transcript,
    ) -> Result<(), Halt> {
        let target = &self.supplies.upgrades[to];
        let release = target.contents.kubernetes;
        transcript.note(&format!("installing the kubeadm, kubectl and images of {to}"));
        deliver(self.engine, &target.image, &self.nodes[index]).await?;
        self.nodes[index].ask("install the new release", &Command::script(INSTALL_KUBEADM)).await?;
        self.nodes[index].kubernetes = release;

        let (node, flags) = (&self.nodes[index], Flags::read(words));
        let is_first = self.control_plane.as_ref().is_some_and(|it| it.node == index);
        let verb = if is_first {
            vec!["apply".to_owned(), release.to_string(), "--yes".to_owned()]
        } else {
            vec!["node".to_owned()]
        };
        // Every assembled image has the same etcd, whatever its tag.
        let keeps_etcd = matches!(to, Image::Assembled(_)) && !flags.has("etcd-upgrade");
        let ignoring = preflight::ignore_flag(self.engine.host(), node, &flags);
        let ignoring = ignoring.map(|flag| if node.is_assembled() { format!("{flag},{UNPASSABLE}") } else { flag });
        let command = Command::new(["kubeadm", "upgrade"])
            .args(verb)
            .args(ignoring)
            .args(keeps_etcd.then_some("--etcd-upgrade=false"));
        node.perform(transcript, &command.args(words)).await?;
        transcript.command(INSTALL_KUBELET);
        node.perform_unnamed(transcript, &Command::script(INSTALL_KUBELET)).await
    }
}

/// Puts an image's programs, and those of its images that the node lacks, in the node's /var/tmp/upgrade.
async fn deliver(engine: &Engine, image: &ImageInfo, node: &Node<'_>) -> Result<(), Obstacle> {
    let held = node
        .ask("list the images", &Command::new(["ctr", "--namespace", "k8s.io", "images", "list", "--quiet"]))
        .await?;
    let group = Group::new(false);
    let source = engine.create_container(ContainerSpec::idle(&group, &image.id, Purpose::Assemble)).await?;
    source.start().await?;
    let packed = source.run(&Command::script(&files::with_containerd("upgrade/pack")).args(held.lines())).await?;
    if packed.code == 0 {
        source.copy("/upgrade", &node.container, "/var/tmp").await?;
    }
    engine.sweep(Sweep::Group(&group)).await?;
    match packed.code {
        0 => Ok(()),
        _ => Err(Obstacle::Broke(format!("cannot take Kubernetes out of {}: {}", image.reference, packed.text.trim()))),
    }
}
