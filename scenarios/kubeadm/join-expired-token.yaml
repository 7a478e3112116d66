title: kubeadm join finds no signature for an expired token
report: https://github.com/kubernetes-sigs/kind/issues/2798
cause: >-
  The cluster signs its `cluster-info` ConfigMap only for tokens that are still valid, so a node with an expired token
  cannot verify the cluster.
fix: Get a new token with `kubeadm token create --print-join-command`.
image: v1.25.3
vars: {life: 1ns}
nodes:
  control-plane:
  worker:
steps:
  - init:
  - run: kubeadm token create aaaaaa.bbbbbbbbbbbbbbbb --ttl=${{ life }}
  - node: worker
    join:
      flags: [--token=aaaaaa.bbbbbbbbbbbbbbbb]
expect:
  log: kubeadm
  contains: could not find a JWS signature
control:
  vars: {life: 1h}
  until: Reading configuration from the cluster
