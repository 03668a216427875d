apiVersion: operator.config.gardener.cloud/v1alpha1
kind: OperatorConfiguration
runtimeClientConnection: {kubeconfig: {{ quote .Cluster.Kubeconfig }}, qps: 100, burst: 130}
leaderElection: {leaderElect: false}
server:
  webhooks: {bindAddress: 127.0.0.1, port: {{ .WebhookPort }}}
  healthProbes: {bindAddress: 127.0.0.1, port: {{ freePort }}}
  metrics: {bindAddress: 127.0.0.1, port: {{ freePort }}}
controllers:
  extensionCare: {syncPeriod: 10s}
  networkPolicy: {concurrentSyncs: 5} # it has no default
