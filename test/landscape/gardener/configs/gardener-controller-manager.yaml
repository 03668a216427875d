apiVersion: controllermanager.config.gardener.cloud/v1alpha1
kind: ControllerManagerConfiguration
gardenClientConnection: {kubeconfig: {{ quote .GardenKubeconfig }}, qps: 100, burst: 130}
leaderElection: {leaderElect: false}
server:
  healthProbes: {bindAddress: 127.0.0.1, port: {{ freePort }}}
  metrics: {bindAddress: 127.0.0.1, port: {{ freePort }}}
controllers:
  seed: {monitorPeriod: 5m} # on busy cores, a gardenlet's heartbeat can be late
