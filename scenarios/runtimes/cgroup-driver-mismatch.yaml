title: runc is on the systemd cgroup driver, and the kubelet is not
report: https://github.com/containerd/containerd/issues/4857
cause: >-
  The kubelet uses the cgroupfs driver and passes cgroupfs paths, but runc expects systemd slices, so no pod can start.
fix: Configure the kubelet and the runtime with the same cgroup driver, preferably systemd.
image: v1.34.3
cgroup-driver: cgroupfs
runtime-cgroup-driver: systemd
steps:
  - init:
expect:
  log: containerd
  # Every static pod fails with this error, in no fixed order. Matching etcd's line keeps the result stable.
  matches: 'Name:etcd-.*expected cgroupsPath to be of format'
control:
  runtime-cgroup-driver: cgroupfs
