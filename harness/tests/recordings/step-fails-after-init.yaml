title: A script fails for a reason of its own, right after the cluster has come up
image: v1.30.3
steps:
  - init:
  - run: "echo 'Error: no such widget'; exit 1"
# This keeps the case watched for as long as the kubelet's start-up noise could come back.
expect: {log: kubelet, contains: connection refused}
