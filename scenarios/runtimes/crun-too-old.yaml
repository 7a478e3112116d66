title: An old crun refuses every container of a newer containerd
report: https://github.com/containers/crun/issues/1485
cause: Newer runtimes write version 1.2 of the OCI runtime specification, which crun did not accept before 1.14.
fix: Upgrade crun, or use runc.
image: v1.34.3
runtime: containerd-crun
# The control's crun was packaged without the systemd driver.
cgroup-driver: cgroupfs
tools: {containerd: "2.1", crun: "1.8"}
steps:
  - init:
expect:
  log: containerd
  # Every static pod fails with this error, in no fixed order. Matching etcd's line keeps the result stable.
  matches: '(?i)name:\W*etcd-.*unknown version specified'
control:
  crun: "1.27"
