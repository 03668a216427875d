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
      source:
        http:
          url: https://images.example.com/24.4.0.img
      storage:
        resources:
          requests:
            storage: 40Gi
        storageClassName: ceph-block
  - metadata:
      labels:
        cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
        cluster.x-k8s.io/role: worker
        kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
        kubevirt.provider.extensions.gardener.cloud/machine: vm
        kubevirt.provider.extensions.gardener.cloud/pool: main
        kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
      name: vm-data
    spec:
      source:
        blank: {}
      storage:
        resources:
          requests:
            storage: 100Gi
        storageClassName: nvme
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
                operator: DoesNotExist
              - key: topology.kubernetes.io/zone
                operator: DoesNotExist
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
      dnsConfig:
        nameservers:
        - 192.0.2.53
      dnsPolicy: None
      domain:
        cpu:
          cores: 1
          features:
          - name: pcid
            policy: require
          maxSockets: 2
          model: host-passthrough
          sockets: 2
          threads: 2
        devices:
          blockMultiQueue: true
          disks:
          - bootOrder: 1
            disk:
              bus: virtio
            name: root-disk
          - cache: none
            disk:
              bus: scsi
            name: data
            serial: data
          - disk:
              bus: virtio
            name: cloud-init
          interfaces:
          - bridge: {}
            macAddress: 02:6c:bd:74:f7:6a
            name: default
          - bridge: {}
            macAddress: 02:fd:ed:e8:94:3b
            name: net1
          networkInterfaceMultiqueue: true
          rng: {}
        firmware:
          uuid: 27c2490e-aeac-5d9f-8d91-6fe8fc687481
        memory:
          guest: 2Gi
          hugepages:
            pageSize: 2Mi
        resources:
          limits:
            cpu: "4"
            memory: 8Gi
          overcommitGuestOverhead: true
          requests:
            cpu: "2"
            memory: 4Gi
      evictionStrategy: External
      hostname: vm
      networks:
      - multus:
          networkName: tenant/shoot--dev--test-nodes
        name: default
      - multus:
          networkName: infra/storage
        name: net1
      volumes:
      - dataVolume:
          name: vm-root-disk
        name: root-disk
      - dataVolume:
          name: vm-data
        name: data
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
      dhcp-identifier: mac
      dhcp4: true
      dhcp4-overrides:
        use-dns: false
      match:
        macaddress: 02:6c:bd:74:f7:6a
      nameservers:
        addresses:
        - 192.0.2.53
      set-name: net0
    net1:
      accept-ra: false
      dhcp-identifier: mac
      dhcp4: true
      dhcp4-overrides:
        route-metric: 2000
        use-dns: false
        use-routes: false
      match:
        macaddress: 02:fd:ed:e8:94:3b
      optional: true
      set-name: net1
  version: 2
---
architecture: amd64
capacity:
  cpu: "4"
  ephemeral-storage: 40Gi
  gpu: "0"
  memory: 2Gi
instanceType: burstable
region: default
zone: default
