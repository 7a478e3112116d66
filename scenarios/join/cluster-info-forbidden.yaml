title: kubeadm join may not read cluster-info
report: https://github.com/geerlingguy/ansible-role-kubernetes/issues/142
cause: >-
  A joining node first reads the `cluster-info` ConfigMap without credentials. The cluster lacks the role binding that
  allows this, which `kubeadm init` creates only near its end.
fix: Check that `kubeadm init` finished. Then run `kubeadm init phase bootstrap-token` on a control-plane node.
image: v1.25.3
nodes:
  control-plane:
  worker:
steps:
  - init:
  - name: delete the role binding for cluster-info
    run: kubectl --namespace kube-public delete rolebinding kubeadm:bootstrap-signer-clusterinfo
  - node: worker
    join:
expect:
  log: kubeadm
  contains: 'configmaps "cluster-info" is forbidden: User "system:anonymous"'
control:
  without: [delete the role binding for cluster-info]
  until: Reading configuration from the cluster
