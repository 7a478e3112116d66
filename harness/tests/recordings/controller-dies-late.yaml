title: The controller manager dies only after kubeadm has finished
image: v1.30.3
steps:
  - init:
      patches: [{kind: ClusterConfiguration, controllerManager: {extraArgs: {cluster-signing-cert-file: /absent.crt}}}]
