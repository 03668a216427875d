apiVersion: core.gardener.cloud/v1beta1
kind: CloudProfile
metadata:
  name: found
spec:
  kubernetes:
    versions:
    - version: 1.34.3
  machineImages:
  - name: ubuntu
    versions:
    - architectures:
      - amd64
      cri:
      - name: containerd
      version: 22.4.0
    - architectures:
      - amd64
      cri:
      - name: containerd
      version: 24.4.0
  - name: gardenlinux
    versions:
    - architectures:
      - amd64
      cri:
      - name: containerd
      version: 2150.1.0
    - architectures:
      - amd64
      cri:
      - name: containerd
      version: 2150.2.0
  machineTypes:
  - architecture: amd64
    cpu: "2"
    gpu: "0"
    memory: 4Gi
    name: standard-2
  - architecture: amd64
    cpu: "4"
    gpu: "0"
    memory: 8Gi
    name: standard-4
  - architecture: amd64
    cpu: "8"
    gpu: "1"
    memory: 32Gi
    name: gpu-ad102gl-l40
  - architecture: amd64
    cpu: "2"
    gpu: "0"
    memory: 8Gi
    name: u1.large
  - architecture: amd64
    cpu: "2"
    gpu: "0"
    memory: 6Gi
    name: u1.large-south
  providerConfig:
    allowShootNetworks: false
    apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
    kind: CloudProfileConfig
    machineTypes:
    - gpus:
      - deviceName: nvidia.com/AD102GL_L40
      hosts:
        tolerations:
        - effect: NoSchedule
          key: gpu
          operator: Equal
          value: "true"
      name: gpu-ad102gl-l40
    - instancetype:
        name: u1.large
      name: u1.large
    - instancetype:
        name: u1.large
      name: u1.large-south
    regions:
    - hostRegion: default
      machineImages:
      - name: ubuntu
        versions:
        - architecture: amd64
          dataSource:
            name: ubuntu-22-04
            namespace: images
          version: 22.4.0
        - architecture: amd64
          sourceURL: https://cloud-images.ubuntu.com/releases/noble/release/ubuntu-24.04-server-cloudimg-amd64.img
          version: 24.4.0
      - name: gardenlinux
        versions:
        - architecture: amd64
          dataSource:
            name: gardenlinux-2150.1
            namespace: images
          userDataFormat: IgnitionQEMU
          version: 2150.1.0
      name: north
      networks:
      - definition:
          name: vlan
          namespace: a
        name: a-vlan
      - definition:
          name: vlan
          namespace: b
        name: b-vlan
      - binding: SRIOV
        definition:
          name: vf
          namespace: b
        name: vf
      podNetwork:
        blockedCIDRs:
        - 10.42.0.0/15
        - 10.96.0.0/12
        cidr: 10.42.0.0/15
      servers:
      - https://north.example.com
      volumeTypes:
      - name: rbd
        scope: Cluster
      - name: lvm
        persistentVolumes: false
        scope: Host
      - name: san
        scope: Zone
    - hostRegion: default
      machineImages:
      - name: ubuntu
        versions:
        - architecture: amd64
          dataSource:
            name: ubuntu-22-04
            namespace: images
          version: 22.4.0
        - architecture: amd64
          sourceURL: https://cloud-images.ubuntu.com/releases/noble/release/ubuntu-24.04-server-cloudimg-amd64.img
          version: 24.4.0
      - name: gardenlinux
        versions:
        - architecture: amd64
          dataSource:
            name: gardenlinux-2150.2
            namespace: images
          userDataFormat: IgnitionQEMU
          version: 2150.2.0
      name: south
      networks:
      - definition:
          name: wan
          namespace: a
        name: a-wan
      - definition:
          name: wan
          namespace: b
        name: b-wan
      - binding: SRIOV
        definition:
          name: vf
          namespace: b
        name: vf
      podNetwork:
        blockedCIDRs:
        - 10.42.0.0/15
        - 10.96.0.0/12
        cidr: 10.42.0.0/15
      servers:
      - https://South.example.com
      volumeTypes:
      - name: rbd
        scope: Cluster
      - name: lvm
        persistentVolumes: false
        scope: Host
      - name: nas
        scope: Zone
  regions:
  - name: north
    zones:
    - name: "1"
      unavailableMachineTypes:
      - gpu-ad102gl-l40
      - u1.large-south
      unavailableVolumeTypes:
      - nas
    - name: "2"
      unavailableMachineTypes:
      - standard-2
      - standard-4
      - u1.large
      - u1.large-south
      unavailableVolumeTypes:
      - nas
  - name: south
    zones:
    - name: "1"
      unavailableMachineTypes:
      - gpu-ad102gl-l40
      - u1.large
      unavailableVolumeTypes:
      - san
    - name: "2"
      unavailableMachineTypes:
      - standard-2
      - standard-4
      - u1.large-south
      - gpu-ad102gl-l40
      - u1.large
      unavailableVolumeTypes:
      - san
  seedSelector:
    providerTypes:
    - '*'
  type: kubevirt
  volumeTypes:
  - class: rbd
    name: rbd
  - class: lvm
    name: lvm
  - class: san
    name: san
  - class: nas
    name: nas
status: {}
