# No image is published. `make push` builds it, and writes an Extension that sets this.
image: registry.example.com/gardener-extension-admission-kubevirt:unpublished

replicaCount: 1
resources:
  requests: {cpu: 10m, memory: 64Mi}
logLevel: info

# gardener-operator sets these.
gardener:
  runtimeCluster: {priorityClassName: ""}
  virtualCluster: {namespace: ""}
