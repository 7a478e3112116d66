title: A healthy init runs out of time while the API server starts
image: v1.34.3
steps:
  - init:
    timeout: 4s
expect: {log: kubelet, contains: connection refused}
