title: kubeadm init times out, because no machine holds the control plane's virtual address
report: https://github.com/kube-vip/kube-vip/issues/938
cause: >-
  kubeadm and the kubelet reach the API server through `controlPlaneEndpoint`, but the kube-vip, keepalived or load
  balancer that should answer at that address is not up.
fix: Bring the address up before `kubeadm init`. If a static pod such as kube-vip should do that, read its log.
# On 1.34, the kubelet talks to the node's own API server, and kubeadm reports only a deadline.
image: v1.30.3
vars: {held: false}
steps:
  - name: point the endpoint at an address that no machine holds
    run: |
      own=$(ip -4 -oneline address show eth0 | awk '{print $4; exit}')
      echo "${own%.*}.200 api.example.com" >>/etc/hosts
  - if: ${{ held }}
    run: ip address add "$(awk '/api.example.com/ {print $1}' /etc/hosts)/32" dev eth0
  - init:
      patches:
        - kind: ClusterConfiguration
          controlPlaneEndpoint: api.example.com:6443
expect:
  log: kubelet
  # Every request of the kubelet fails with this error. Matching one of them keeps the result stable.
  matches: 'Unable to register node.*:6443: connect: no route to host'
control:
  held: true
  until: {log: kubelet, contains: Successfully registered node}
