title: No pod gets a sandbox until a background process has mended the node
image: v1.30.3
steps:
  - run: |
      mv /usr/sbin/runc /root
      (sleep 30; mv /root/runc /usr/sbin) &>/dev/null &
  - init:
