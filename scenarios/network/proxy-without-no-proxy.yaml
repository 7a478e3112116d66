title: kubeadm join is sent to the API server through a proxy that refuses it
report: https://github.com/kubernetes/kubeadm/issues/2145
cause: The node has `HTTPS_PROXY` set, and its `NO_PROXY` does not list the control plane.
fix: Add the control plane's name or address, and the pod and Service subnets, to `NO_PROXY`.
image: v1.25.3
vars: {exceptions: false}
proxy: {hosts: example.com}
extend-no-proxy: ${{ exceptions }}
nodes:
  control-plane:
  worker:
    env: {HTTPS_PROXY: "http://proxy:3128"}
steps:
  - init:
  - node: worker
    join:
expect:
  log: kubeadm
  # Go reports the status text of the proxy's answer. tinyproxy says "Filtered" where others say "Forbidden".
  matches: 'cluster-info.*: Filtered'
control:
  exceptions: true
