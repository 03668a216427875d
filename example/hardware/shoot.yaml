# Nodes with static addresses on an existing VLAN; secure boot, a GPU pool and an arm64 pool.
#   make demo PROFILE=example/hardware/cloudprofile.yaml SHOOT=example/hardware/shoot.yaml
apiVersion: core.gardener.cloud/v1beta1
kind: Shoot
metadata:
  name: hardware
  namespace: garden-dev
spec:
  cloudProfile: {kind: CloudProfile, name: kubevirt-hardware}
  credentialsBindingName: kubevirt
  region: north
  kubernetes: {version: 1.34.3}
  networking: {type: calico, nodes: 10.20.0.0/24, pods: 100.96.0.0/11, services: 100.64.0.0/13}
  provider:
    type: kubevirt
    infrastructureConfig:
      apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
      kind: InfrastructureConfig
      networks:
        sharedNetworks:
        - name: vlan-20
          default: true
          addressing:
            type: Static
            subnet: 10.20.0.0/24
            ranges: [{start: 10.20.0.10, end: 10.20.0.99}]
            gateway: 10.20.0.1
            nameservers: [10.20.0.2]
            mtu: 1400
    workers:
    - name: main
      minimum: 1
      maximum: 4
      zones: [north-a]
      machine: {type: shared-4, image: {name: ubuntu, version: 24.4.0}}
      volume: {type: standard, size: 40Gi}
      providerConfig:
        apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
        kind: WorkerConfig
        bootloader: {efi: {secureBoot: true}}
        ioThreadsPolicy: auto
        devices: {tpm: {}}
    - name: gpu
      minimum: 1
      maximum: 1
      zones: [north-a]
      machine: {type: a10-4, image: {name: ubuntu, version: 24.4.0}}
      volume: {type: standard, size: 100Gi}
    - name: arm
      minimum: 1
      maximum: 2
      zones: [north-b]
      machine: {type: arm-4, image: {name: ubuntu, version: 24.4.0}}
      volume: {type: standard, size: 40Gi}
