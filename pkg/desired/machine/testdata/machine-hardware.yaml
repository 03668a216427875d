apiVersion: kubevirt.io/v1
kind: VirtualMachine
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
    cluster.x-k8s.io/role: worker
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
    kubevirt.provider.extensions.gardener.cloud/machine: vm
    kubevirt.provider.extensions.gardener.cloud/pool: main
    kubevirt.provider.extensions.gardener.cloud/project: dev
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
  name: vm
  namespace: tenant
spec:
  dataVolumeTemplates:
  - metadata:
      labels:
        cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
        cluster.x-k8s.io/role: worker
        kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
        kubevirt.provider.extensions.gardener.cloud/machine: vm
        kubevirt.provider.extensions.gardener.cloud/pool: main
        kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
      name: vm-root-disk
    spec:
      sourceRef:
        kind: DataSource
        name: ubuntu
        namespace: os
      storage:
        resources:
          requests:
            storage: 40Gi
        storageClassName: ceph-block
  runStrategy: Always
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
        cluster.x-k8s.io/role: worker
        kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
        kubevirt.provider.extensions.gardener.cloud/machine: vm
        kubevirt.provider.extensions.gardener.cloud/pool: main
        kubevirt.provider.extensions.gardener.cloud/project: dev
        kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: topology.kubernetes.io/region
                operator: In
                values:
                - north
              - key: topology.kubernetes.io/zone
                operator: In
                values:
                - north-a
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
                  kubevirt.provider.extensions.gardener.cloud/pool: main
                  kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
              topologyKey: kubernetes.io/hostname
            weight: 100
      architecture: amd64
      dnsPolicy: Default
      domain:
        cpu:
          cores: 4
          maxSockets: 1
          sockets: 1
          threads: 1
        devices:
          disks:
          - bootOrder: 1
            disk:
              bus: virtio
            name: root-disk
          - disk:
              bus: virtio
            name: cloud-init
          gpus:
          - deviceName: nvidia.com/A10
            name: gpu0
          - deviceName: nvidia.com/A10
            name: gpu1
          hostDevices:
          - deviceName: intel.com/qat
            name: device0
          interfaces:
          - bridge: {}
            macAddress: 02:fd:ed:e8:94:3b
            name: default
          - macAddress: 02:3f:53:88:60:56
            name: net1
            sriov: {}
          - bridge: {}
            macAddress: 02:1f:e7:fa:be:43
            name: net2
          tpm:
            persistent: true
        features:
          acpi: {}
          smm:
            enabled: true
        firmware:
          bootloader:
            efi:
              secureBoot: true
          uuid: 27c2490e-aeac-5d9f-8d91-6fe8fc687481
        ioThreadsPolicy: auto
        memory:
          guest: 8Gi
        resources:
          requests:
            cpu: "1"
            memory: 8Gi
      evictionStrategy: External
      hostname: vm
      networks:
      - multus:
          networkName: infra/storage
        name: default
      - multus:
          networkName: tenant/shoot--dev--test-fast
        name: net1
      - multus:
          networkName: tenant/shoot--dev--test-v6
        name: net2
      nodeSelector:
        rack: a
      tolerations:
      - key: gpu
        operator: Exists
      volumes:
      - dataVolume:
          name: vm-root-disk
        name: root-disk
      - cloudInitNoCloud:
          networkDataSecretRef:
            name: vm-cloud-init
          secretRef:
            name: vm-cloud-init
        name: cloud-init
status: {}
---
|
  ethernets:
    default:
      addresses:
      - 10.244.20.10/24
      dhcp4: false
      match:
        macaddress: 02:fd:ed:e8:94:3b
      mtu: 1400
      nameservers:
        addresses:
        - 10.244.20.2
        search:
        - example.com
      routes:
      - to: 0.0.0.0/0
        via: 10.244.20.1
      - to: 10.30.0.0/16
        via: 10.244.20.254
    net1:
      accept-ra: false
      dhcp4: false
      match:
        macaddress: 02:3f:53:88:60:56
      mtu: 9000
      optional: true
    net2:
      accept-ra: false
      addresses:
      - fd00::1/64
      dhcp4: false
      match:
        macaddress: 02:1f:e7:fa:be:43
      optional: true
      routes:
      - to: fd01::/64
        via: fe80::1
      - scope: link
        to: fd02::/64
  version: 2
---
architecture: amd64
capacity:
  cpu: "4"
  ephemeral-storage: 40Gi
  gpu: "2"
  memory: 8Gi
instanceType: standard
region: north
zone: north-a
