image: v1.30.3
runtime: docker
kind:
  name: mine
  featuregates: {A: true}
#~ warning 3: `featuregates` is not honoured ~ did you mean `featureGates`?
  networking:
    ipFamily: dual
#~ warning 15: `ipFamily: dual` is not honoured ~ IPv4 alone
    podSubnet: 10.10.0.0/16,fd00::/56
#~ warning 16: fd00::/56 in `podSubnet` is not honoured ~ IPv4 alone
    apiServerPort: 6443
#~ warning 5: `apiServerPort` is not honoured ~ no port
  containerdConfigPatches: [version = 2]
#~ warning 29: `containerdConfigPatches` is not honoured ~ no node runs containerd
  containerdConfigPatchesJSON6902: ["[{op: remove, path: /version}]"]
#~ warning 3: `containerdConfigPatchesJSON6902` is not honoured ~ as TOML
  kubeadmConfigPatches:
    - |
      maxPods: 20
      kind: KubeletConfig
#~ warning 13: unknown kind of patch `KubeletConfig`, so the patch is passed over ~ KubeletConfiguration
  nodes:
    - role: control-plane
      extraPortMappings: [containerPort: 80]
#~ warning 7: `extraPortMappings` is not honoured, so the case is skipped ~ no port
    - role: control-plane
#~ warning 7: load balancer ~ to do without one
