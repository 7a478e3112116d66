title: No pod starts, because containerd was installed without runc
report: https://github.com/labring/sealos/issues/4877
cause: >-
  containerd's release archive does not include runc. containerd starts without it and passes kubeadm's checks, but
  cannot create a container.
fix: Install runc in a folder on containerd's PATH, such as /usr/local/sbin.
image: v1.34.3
steps:
  - name: remove runc
    run: rm -f $(type -ap runc)
  - init:
expect:
  log: containerd
  # Every static pod fails with this error, in no fixed order. Matching etcd's line keeps the result stable.
  matches: '(?i)name:\W*etcd-.*runc\W+ executable file not found'
control:
  without: [remove runc]
  until: {log: etcd, contains: ready to serve client requests}
