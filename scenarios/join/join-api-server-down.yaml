title: kubeadm join finds nothing listening at the API server's address
report: https://github.com/grycap/ansible-role-kubernetes/issues/184
cause: The control-plane node is reachable but its API server is not running, so the node refuses the connection.
fix: Check the address and the port. Then find out on the control-plane node why the API server is not running.
image: v1.25.3
nodes:
  control-plane:
  worker:
steps:
  - init:
  # The kubelet would start the API server again.
  - name: stop the kubelet
    run: systemctl stop kubelet
  - name: stop the API server
    signal: {process: kube-apiserver, with: KILL}
  - node: worker
    join:
expect:
  log: kubeadm
  matches: 'cluster-info.*connection refused'
control:
  without: [stop the kubelet, stop the API server]
  until: Reading configuration from the cluster
