title: No pod starts, because containerd cannot pull its own pause image
report: https://github.com/kubernetes/kubeadm/issues/3100
cause: >-
  containerd takes the pause image from its own settings, not from kubeadm's. So it goes to a registry that the node
  cannot reach, even though every image that kubeadm lists is there.
fix: >-
  Set `sandbox_image` in /etc/containerd/config.toml to the pause image that `kubeadm config images list` prints, and
  restart containerd. In containerd 2, the setting is `sandbox` under `pinned_images`.
image: v1.34.3
steps:
  # An address at which nothing listens stands in for a blocked registry.
  - run: echo 127.0.0.1 registry.example.com >>/etc/hosts
  - name: set containerd's sandbox_image to an image in an unreachable registry
    run: |
      sed -i 's|sandbox_image = .*|sandbox_image = "registry.example.com/pause:3.6"|' /etc/containerd/config.toml
      systemctl restart containerd
  - init:
expect:
  log: containerd
  # Every static pod fails with this error, in no fixed order. Matching etcd's line keeps the result stable.
  matches: '(?i)name:\W*etcd-.*failed to get sandbox image'
control:
  without: [set containerd's sandbox_image to an image in an unreachable registry]
  until: {log: etcd, contains: ready to serve client requests}
