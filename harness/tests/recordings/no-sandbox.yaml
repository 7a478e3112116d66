title: No pod gets a sandbox, and nothing dies
image: v1.30.3
steps:
  - run: rm /usr/sbin/runc
  - init:
