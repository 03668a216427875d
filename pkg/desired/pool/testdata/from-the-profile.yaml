apiVersion: kubevirt.io/v1
kind: VirtualMachine
metadata:
  annotations:
    example.com/a: b
  labels:
    cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
    cluster.x-k8s.io/role: worker
    example.com/tier: gold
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
        pvc:
          name: shoot--dev--test-image-883c021a97
          namespace: tenant
      storage:
        resources:
          requests:
            storage: 40Gi
        storageClassName: ceph-block
  runStrategy: Always
  template:
    metadata:
      annotations:
        example.com/a: b
      labels:
        cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
        cluster.x-k8s.io/role: worker
        example.com/tier: gold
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
              - key: example.com/rack
                operator: Exists
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - labelSelector:
              matchLabels:
                kubevirt.io: virt-launcher
                kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
                kubevirt.provider.extensions.gardener.cloud/pool: main
                kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
            topologyKey: example.com/rack
      architecture: amd64
      dnsPolicy: ClusterFirst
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
          interfaces:
          - binding:
              name: l2bridge
            name: default
            pciAddress: "0000:01:00.0"
          - binding:
              name: managedtap
            macAddress: "02:45:00:54:11:46"
            name: net1
        firmware:
          uuid: 27c2490e-aeac-5d9f-8d91-6fe8fc687481
        memory:
          guest: 8Gi
        resources:
          requests:
            cpu: "4"
            memory: 8Gi
      evictionStrategy: External
      hostname: vm
      networks:
      - name: default
        pod: {}
      - multus:
          networkName: infra/other
        name: net1
      priorityClassName: nodes
      terminationGracePeriodSeconds: 120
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
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  annotations:
    kubevirt.provider.extensions.gardener.cloud/address: 10.244.30.10
    kubevirt.provider.extensions.gardener.cloud/network: infra/other
  labels:
    cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
    cluster.x-k8s.io/role: worker
    kubevirt.provider.extensions.gardener.cloud/address: "true"
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
    kubevirt.provider.extensions.gardener.cloud/machine: vm
    kubevirt.provider.extensions.gardener.cloud/pool: main
    kubevirt.provider.extensions.gardener.cloud/provider-namespace: tenant
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
  name: address-10-244-30-10
  namespace: ipam
spec:
  holderIdentity: vm
---
|
  ethernets:
    enp1s0:
      dhcp-identifier: mac
      dhcp4: true
    net1:
      accept-ra: false
      addresses:
      - 10.244.30.10/24
      dhcp4: false
      match:
        macaddress: "02:45:00:54:11:46"
      optional: true
  version: 2
---
architecture: amd64
capacity:
  cpu: "3"
  ephemeral-storage: 40Gi
  gpu: "0"
  memory: 8Gi
instanceType: standard
region: north
virtualCapacity:
  a/b: "1"
zone: north-a
