apiVersion: scheduler.config.gardener.cloud/v1alpha1
kind: SchedulerConfiguration
clientConnection: {kubeconfig: {{ quote .GardenKubeconfig }}}
leaderElection: {leaderElect: false}
server:
  healthProbes: {bindAddress: 127.0.0.1, port: {{ freePort }}}
  metrics: {bindAddress: 127.0.0.1, port: {{ freePort }}}
schedulers:
  shoot: {concurrentSyncs: 5, candidateDeterminationStrategy: MinimalDistance} # the default takes only seeds of the Shoot's provider type
