title: The API server keeps dying, so the kubelet's start-up noise never ends
image: v1.30.3
steps:
  - init:
      patches: [{kind: ClusterConfiguration, apiServer: {extraArgs: {widgets: "3"}}}]
expect: {log: kubelet, contains: connection refused}
