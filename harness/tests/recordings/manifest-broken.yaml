title: The last step gives the scheduler a flag that it does not have
image: v1.30.3
steps:
  - init:
  - run: sed -i s/--leader-elect=/--widgets=/ /etc/kubernetes/manifests/kube-scheduler.yaml
