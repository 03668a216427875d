apiVersion: operator.gardener.cloud/v1alpha1
kind: Garden
metadata: {name: landscape}
spec:
  runtimeCluster:
    provider: {region: elsewhere, zones: [{{ zone }}]}
    networking: {nodes: [{{ .Cluster.Nodes }}], pods: [{{ .Cluster.Pods }}], services: [{{ .Cluster.Services }}]}
    ingress: {domains: [{name: {{ .Cluster.Name }}.{{ domain }}}], controller: {kind: nginx}}
    settings: {verticalPodAutoscaler: {enabled: true}}
  virtualCluster:
    dns: {domains: [{name: garden.{{ domain }}}]}
    kubernetes: {version: {{ kubernetesVersion }}}
    networking: {services: [100.64.0.0/13]}
    gardener: {clusterIdentity: landscape}
    maintenance: {timeWindow: {begin: 220000+0000, end: 230000+0000}}
