apiVersion: core.gardener.cloud/v1beta1
kind: CloudProfile
metadata:
  name: kubevirt
spec:
  type: kubevirt
  seedSelector: {providerTypes: ["*"]} # without it, only seeds that run on KubeVirt qualify
  kubernetes:
    versions:
    - version: 1.35.2
    - version: 1.34.4
    - version: 1.34.3
  machineImages:
  - name: ubuntu
    versions:
    - {version: 24.4.1, architectures: [amd64], cri: [{name: containerd}]}
    - {version: 24.4.0, architectures: [amd64], cri: [{name: containerd}]}
  - name: gardenlinux
    versions:
    - {version: 2150.0.0, architectures: [amd64], cri: [{name: containerd}]}
  machineTypes:
  - {name: standard-2, cpu: "2", gpu: "0", memory: 4Gi, architecture: amd64}
  - {name: standard-4, cpu: "4", gpu: "0", memory: 8Gi, architecture: amd64}
  - {name: burst-2, cpu: "2", gpu: "0", memory: 4Gi, architecture: amd64}
  # A class is a StorageClass of the provider cluster.
  volumeTypes:
  - {name: standard, class: ceph-block}
  - {name: fast, class: nvme}
  # Regions and zones are the hosts' topology.kubernetes.io labels. "default" stands for hosts without the label.
  regions:
  - name: north
    zones: [{name: north-a}, {name: north-b}]
  - name: default
    zones: [{name: default}]
  providerConfig:
    apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
    kind: CloudProfileConfig
    machineImages:
    - name: ubuntu
      versions:
      # Ubuntu removes dated folders after some months, so mirror the image before you rely on it.
      - version: 24.4.1
        sourceURL: https://cloud-images.ubuntu.com/releases/noble/release-20261017/ubuntu-24.04-server-cloudimg-amd64.img
      - version: 24.4.0
        sourceURL: https://cloud-images.ubuntu.com/releases/noble/release-20260705/ubuntu-24.04-server-cloudimg-amd64.img
    - name: gardenlinux
      versions:
      # Your own copy of the .raw file in Garden Linux's release archive; see docs/usage/operating-systems.md.
      - version: 2150.0.0
        sourceURL: https://images.example.com/kvm-gardener_prod-amd64-2150.0.0.raw
        userDataFormat: IgnitionQEMU
    machineTypes:
    - name: burst-2
      limits: {cpu: "4", memory: 8Gi}
    volumeTypes:
    - {name: fast, scope: Host, persistentVolumes: false} # disks in the hosts
    networks:
    - name: prod
      definition: {namespace: infra, name: vlan-120}
      claimNamespace: ipam
      addressing:
        type: Static
        subnet: 10.20.0.0/24
        ranges: [{start: 10.20.0.10, end: 10.20.0.250}]
        gateway: 10.20.0.1
        nameservers: [10.20.0.2]
        ipv6: # for dual-stack shoots
          subnet: "fd00:20::/64"
          ranges: [{start: "fd00:20::10", end: "fd00:20::ff"}]
          gateway: "fd00:20::1"
    - name: edge
      definition: {namespace: infra, name: vlan-130}
      claimNamespace: ipam
      addressing: {type: Static, subnet: 198.51.100.0/26, ranges: [{start: 198.51.100.10, end: 198.51.100.60}]}
