# Two provider clusters. Both offer the network prod and the volume type standard, each in its own way.
apiVersion: core.gardener.cloud/v1beta1
kind: CloudProfile
metadata: {name: two-sites}
spec:
  type: kubevirt
  seedSelector: {providerTypes: ["*"]}
  kubernetes:
    versions: [{version: 1.34.3}]
  machineImages:
  - name: ubuntu
    versions: [{version: 24.4.1, cri: [{name: containerd}]}]
  machineTypes:
  - {name: standard-2, cpu: "2", gpu: "0", memory: 4Gi}
  volumeTypes:
  - {name: standard, class: ceph-block}
  regions:
  - {name: north, zones: [{name: north-a}, {name: north-b}]}
  - {name: south, zones: [{name: default}]}
  providerConfig:
    apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
    kind: CloudProfileConfig
    allowShootNetworks: false
    machineImages:
    - name: ubuntu
      versions: [{version: 24.4.1, sourceURL: "https://images.example.com/ubuntu-24.04.1.img"}]
    regions:
    - name: north
      servers: ["https://kubevirt.north.example.com:6443"]
      podNetwork: {cidr: 10.244.0.0/16}
      networks:
      - name: prod
        definition: {namespace: infra, name: vlan-120}
        claimNamespace: ipam
        addressing:
          {type: Static, subnet: 10.20.0.0/24, ranges: [{start: 10.20.0.10, end: 10.20.0.250}], gateway: 10.20.0.1, nameservers: [10.20.0.2]}
    - name: south
      servers: ["https://kubevirt.south.example.com:6443"]
      hostRegion: default # its hosts have no region label
      podNetwork: {cidr: 10.42.0.0/16}
      volumeTypes: [{name: standard, class: longhorn}]
      machineImages:
      - name: ubuntu
        versions: [{version: 24.4.1, dataSource: {namespace: infra, name: ubuntu}}]
      networks:
      - name: prod
        definition: {namespace: infra, name: vlan-220}
        claimNamespace: ipam
        addressing:
          {type: Static, subnet: 10.21.0.0/24, ranges: [{start: 10.21.0.10, end: 10.21.0.250}], gateway: 10.21.0.1, nameservers: [10.21.0.2]}
