apiVersion: core.gardener.cloud/v1beta1
kind: Shoot
metadata:
  name: demo
  namespace: garden-dev
spec:
  cloudProfile: {kind: CloudProfile, name: kubevirt}
  credentialsBindingName: kubevirt
  region: north
  kubernetes: {version: 1.34.3}
  maintenance:
    autoUpdate: {kubernetesVersion: false, machineImageVersion: false} # the versions stay as written here
  networking:
    type: calico
    nodes: 10.20.0.0/24 # covers the node network below
    pods: 100.96.0.0/11
    services: 100.64.0.0/13
  provider:
    type: kubevirt
    infrastructureConfig:
      apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
      kind: InfrastructureConfig
      networks:
        # Offered by the CloudProfile, with static addresses. docs/usage/networks.md has the other ways.
        profileNetworks:
        - {name: prod, default: true} # in place of the provider's pod network
    workers:
    - name: main
      minimum: 2
      maximum: 4
      zones: [north-a, north-b]
      machine:
        type: standard-2
        image: {name: ubuntu, version: 24.4.0}
      volume: {type: standard, size: 40Gi}
      providerConfig:
        apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
        kind: WorkerConfig
        hostMaintenance: Migrate
    - name: database
      minimum: 2
      maximum: 2
      zones: [north-a, north-b]
      machine:
        type: standard-4
        image: {name: ubuntu, version: 24.4.0}
      volume: {type: standard, size: 40Gi}
      dataVolumes:
      - {name: data, type: fast, size: 100Gi}
      providerConfig:
        apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
        kind: WorkerConfig
        cpu: {sockets: 1, cores: 2, threads: 2, dedicatedCpuPlacement: true}
        memory:
          hugepages: {pageSize: 1Gi}
        devices:
          rng: {}
          disks:
          - {name: data, cache: none, dedicatedIOThread: true}
