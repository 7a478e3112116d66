#!/bin/bash
#| # Current releases speak only CRI v1, which the kubelet learnt in 1.23.
#| - since: v1.23.0
#|   socket: /var/run/crio/crio.sock
#|   units: [crio]
#|   load: skopeo copy "docker-archive:$ARCHIVE" "containers-storage:$IMAGE"
#|   commands: [crio, conmon, skopeo]
#|   tools: {crio: v1.34.3, pinns: v1.34.3}
set -euo pipefail

mkdir -p /etc/containers /etc/crio/crio.conf.d
echo '{"default": [{"type": "insecureAcceptAnything"}]}' >/etc/containers/policy.json
printf '[storage]\ndriver = "overlay"\nrunroot = "%s"\ngraphroot = "%s"\n' /run/containers/storage \
  /var/lib/containers/storage >/etc/containers/storage.conf
cat >/etc/crio/crio.conf.d/10-node.conf <<TOML
[crio.image]
pause_image = "$PAUSE_IMAGE"
pause_command = ""
[crio.runtime]
cgroup_manager = "$CGROUP_DRIVER"
apparmor_profile = "unconfined"
default_runtime = "runc"
[crio.runtime.runtimes.runc]
runtime_path = "/kuberepro/clamp-oci-bundle"
monitor_path = "$(command -v conmon)"
monitor_cgroup = "pod"
TOML

/kuberepro/restore-layers
for image in $(/kuberepro/list-images); do
  ctr --namespace k8s.io images export /var/tmp/image.tar "$image"
  skopeo --insecure-policy copy --quiet docker-archive:/var/tmp/image.tar "containers-storage:$image"
done
rm /var/tmp/image.tar
systemctl disable --quiet --now containerd

cat >/etc/systemd/system/crio.service <<UNIT
[Service]
Type=notify
ExecStart=/usr/local/bin/crio
Delegate=yes
TasksMax=infinity
Restart=always
RestartSec=1
UNIT
systemctl add-wants --quiet multi-user.target crio
systemctl start crio
