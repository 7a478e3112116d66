title: CoreDNS is rolled out with a file that it cannot read
image: v1.30.3
steps:
  - init:
  - run: |
      kubectl --namespace kube-system patch deployment coredns --type json \
        --patch '[{"op": "replace", "path": "/spec/template/spec/containers/0/args/1", "value": "/absent"}]'
