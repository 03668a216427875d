apiVersion: gardenlet.config.gardener.cloud/v1alpha1
kind: GardenletConfiguration
gardenClientConnection: {kubeconfig: {{ quote .GardenKubeconfig }}, qps: 100, burst: 130}
seedClientConnection: {kubeconfig: {{ quote .Cluster.Kubeconfig }}, qps: 100, burst: 130}
leaderElection: {leaderElect: false}
server:
  healthProbes: {bindAddress: 127.0.0.1, port: {{ freePort }}}
  metrics: {bindAddress: 127.0.0.1, port: {{ freePort }}}
logging: {enabled: false}
controllers:
  shootStatus: {concurrentSyncs: 5} # it has no default
  shootCare: {syncPeriod: 20s}
  seedCare: {syncPeriod: 20s}
  controllerInstallationCare: {syncPeriod: 5s}
seedConfig:
  metadata: {name: {{ quote .Cluster.Name }}}
  spec:
    provider: {type: {{ standIn }}, region: elsewhere, zones: [{{ zone }}]}
    networks: {nodes: {{ .Cluster.Nodes }}, pods: {{ .Cluster.Pods }}, services: {{ .Cluster.Services }}}
    backup:
      provider: {{ backupType }}
      region: elsewhere
      credentialsRef: &credentials {apiVersion: v1, kind: Secret, namespace: garden, name: stand-in}
    dns:
      provider: {type: {{ standIn }}, credentialsRef: *credentials}
      internal: {type: {{ standIn }}, credentialsRef: *credentials, domain: internal.{{ domain }}}
      defaults: [{type: {{ standIn }}, credentialsRef: *credentials, domain: shoots.{{ domain }}}]
    ingress: {domain: {{ .Cluster.Name }}.{{ domain }}, controller: {kind: nginx}}
    settings:
      excessCapacityReservation: {enabled: false}
