#!/bin/bash
#| - since: v1.0.0
#|   socket: /var/run/dockershim.sock
#|   units: [docker]
#|   load: docker load --input "$ARCHIVE"
#|   commands: [dockerd]
#| - since: v1.24.0
#|   socket: /var/run/cri-dockerd.sock
#|   units: [docker, cri-docker]
#|   load: docker load --input "$ARCHIVE"
#|   commands: [dockerd]
#|   tools: {cri-dockerd: v0.3.21}
set -euo pipefail

mkdir -p /etc/docker
cat >/etc/docker/daemon.json <<JSON
{
  "exec-opts": ["native.cgroupdriver=$CGROUP_DRIVER"],
  "bridge": "none",
  "iptables": false,
  "default-runtime": "clamped",
  "runtimes": {"clamped": {"path": "/kuberepro/clamp-oci-bundle"}}
}
JSON
systemctl add-wants --quiet --no-reload multi-user.target docker
systemctl start docker
/kuberepro/restore-layers
mapfile -t images < <(/kuberepro/list-images)
ctr --namespace k8s.io images export - "${images[@]}" | docker load --quiet

# Docker runs its containers through containerd, but the kubelet must not find a second CRI there.
printf 'version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri"]\n' >/etc/containerd/config.toml
systemctl restart containerd

# Before 1.24 the shim is part of the kubelet.
[ "$CRI_SOCKET" != /var/run/dockershim.sock ] || exit 0

cat >/etc/systemd/system/cri-docker.service <<UNIT
[Unit]
After=docker.service
[Service]
Type=notify
ExecStart=/usr/local/bin/cri-dockerd --container-runtime-endpoint=unix://$CRI_SOCKET --pod-infra-container-image=$PAUSE_IMAGE
Restart=always
RestartSec=1
UNIT
systemctl add-wants --quiet multi-user.target cri-docker
systemctl start cri-docker
