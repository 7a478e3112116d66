title: A cluster comes up, and stays healthy
image: v1.30.3
steps:
  - init:
expect: {contains: nothing logs this, within: 30s}
