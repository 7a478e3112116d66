title: kubeadm join is cut off from the API server by a firewall
report: https://github.com/kubernetes/kubeadm/issues/725
cause: The firewall on the control-plane node rejects connections to port 6443, as firewalld does by default.
fix: Open that port to the other nodes.
image: v1.25.3
nodes:
  control-plane:
  worker:
steps:
  - init:
  - name: firewall
    partition: {from: worker, ports: 6443, with: reject}
  - node: worker
    join:
expect:
  log: kubeadm
  contains: no route to host
control:
  without: [firewall]
  until: Reading configuration from the cluster
