apiVersion: core.gardener.cloud/v1beta1
kind: Shoot
metadata:
  name: guests
  namespace: garden-dev
spec:
  cloudProfile: {kind: CloudProfile, name: guests}
  credentialsBindingName: kubevirt
  region: north
  kubernetes: {version: 1.34.3}
  networking: {type: calico, nodes: 10.244.0.0/16, pods: 100.96.0.0/11, services: 100.64.0.0/13}
  provider:
    type: kubevirt
    controlPlaneConfig:
      apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
      kind: ControlPlaneConfig
      storage: {enabled: false} # it saves minutes; with the stand-in for gardenlet, volumes work too
    workersSettings:
      sshAccess: {enabled: false} # the images have no server for it
    workers:
    - name: main
      minimum: 1
      maximum: 1
      zones: [north-a]
      machine:
        type: emulated-1
        image: {name: ignition, version: 13.0.0}
      volume: {type: standard, size: 10Gi}
