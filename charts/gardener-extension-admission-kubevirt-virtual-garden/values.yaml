# gardener-operator sets these. The defaults fit a garden that is the cluster in which the webhooks run.
gardener:
  virtualCluster:
    serviceAccount: {name: gardener-extension-admission-kubevirt, namespace: garden}
