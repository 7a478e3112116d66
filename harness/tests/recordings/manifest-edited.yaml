title: The last step restarts the API server with a flag that it has
image: v1.30.3
steps:
  - init:
  - run: sed -i 's/--allow-privileged=true/--event-ttl=2h/' /etc/kubernetes/manifests/kube-apiserver.yaml
