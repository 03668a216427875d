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
          - bridge: {}
            name: default
            pciAddress: "0000:01:00.0"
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
    enp1s0:
      dhcp-identifier: mac
      dhcp4: true
  version: 2
---
architecture: amd64
capacity:
  cpu: "4"
  ephemeral-storage: 40Gi
  gpu: "0"
  memory: 8Gi
instanceType: standard
region: north
zone: north-a
