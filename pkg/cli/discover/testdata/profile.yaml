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
  providerConfig:
    allowShootNetworks: false
    apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
    kind: CloudProfileConfig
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
    volumeTypes:
    - name: rbd
      scope: Cluster
    - name: lvm
      persistentVolumes: false
      scope: Host
    - name: san
      scope: Zone
  regions:
  - name: default
    zones:
    - name: "1"
      unavailableMachineTypes:
      - gpu-ad102gl-l40
    - name: "2"
      unavailableMachineTypes:
      - standard-2
      - standard-4
      - u1.large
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
status: {}
---
- shoots get Kubernetes 1.34.3; list the versions that you want in spec.kubernetes.versions
- the StorageClass unknown is left out, as CDI's StorageProfile has no access mode
  for it
- the DataSource images/win11 is left out, as its name is that of no system which
  Gardener knows
- https://cloud-images.ubuntu.com/releases/noble/release/ubuntu-24.04-server-cloudimg-amd64.img
  changes with each of Ubuntu's releases; put the URL of your own copy in its place
- 'these instancetypes are left out, as they are too small for a node or no host can
  run them: u1.nano, m1.large'
- the network b/pods is left out, as macvlan does not carry a bridged guest
- every shoot may join the networks in providerConfig.networks, and expects DHCP there;
  remove those that are not for them, and give the others their addressing
- the pod range 10.42.0.0/15 is guessed from the hosts' shares; correct providerConfig.podNetwork
  if the CNI has another
