# No images are published. `make push` builds them, and writes a registration that sets these.
images:
  extension: registry.example.com/gardener-extension-provider-kubevirt:unpublished
  driver: registry.example.com/machine-controller-manager-provider-kubevirt:unpublished
  cloudController: registry.example.com/cloud-controller-manager-kubevirt:unpublished
  csiDriver: registry.example.com/csi-driver-kubevirt:unpublished

# An image vector, as text. Its entries replace those of the same name and targetVersion in charts/images.yaml.
imageVectorOverwrite: ""

replicaCount: 1
resources:
  requests: {cpu: 30m, memory: 100Mi}
vpa:
  enabled: true
logLevel: info

# How many shoots of one provider cluster each controller works on at once. Of all clusters together, it is twice as many.
concurrentSyncs: 100
ignoreOperationAnnotation: false
disableControllers: []
disableWebhooks: []

# The fields of a ControllerConfiguration.
config:
  clientConnection: {qps: 100, burst: 130}

# gardenlet sets these.
gardener: {}
