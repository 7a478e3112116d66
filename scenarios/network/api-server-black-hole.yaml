title: kubeadm join waits for an API server that accepts and never answers
report: https://github.com/openyurtio/openyurt/issues/565
cause: >-
  The API server accepts connections but never responds. This scenario causes that by stopping its process with SIGSTOP.
fix: Run `curl -k https://ADDRESS/version` on the joining node, and find out why it gets no response.
# A server that never answers looks like a slow one, so this is no stall. It shortens a timeout, which 1.30 would ignore.
image: v1.25.3
vars: {patience: 4s}
nodes:
  control-plane:
  worker:
steps:
  - init:
  - name: freeze
    signal: {process: kube-apiserver, with: STOP}
  - node: worker
    join:
      patches: [{kind: JoinConfiguration, discovery: {timeout: "${{ patience }}"}}]
expect:
  log: kubeadm
  contains: couldn't validate the identity of the API Server
control:
  without: [freeze]
  patience: 5m
  until: Reading configuration from the cluster
