kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
containerdConfigPatches:
  - |
    [plugins."io.containerd.grpc.v1.cri"]
    sandbox_image = "127.0.0.1:5000/pause:3.9"
