# The profile for the stand-in, which downloads nothing.
apiVersion: core.gardener.cloud/v1beta1
kind: CloudProfile
metadata:
  name: stand-in
spec:
  type: kubevirt
  kubernetes:
    versions: [{version: 1.34.3}]
  machineImages:
  - name: linux
    versions: [{version: 1.0.0}, {version: 0.0.0}]
  machineTypes:
  - {name: large, cpu: "16", gpu: "0", memory: 64Gi}
  - {name: small, cpu: "2", gpu: "0", memory: 4Gi}
  volumeTypes:
  - {name: standard, class: ceph-block}
  - {name: absent, class: gardener-conformance-absent, usable: false} # with the version 0.0.0, it lets the stalls past the policy
  regions:
  - {name: north, zones: [{name: north-a}]}
  providerConfig:
    apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
    kind: CloudProfileConfig
    machineImages:
    - name: linux
      versions: [{version: 1.0.0, sourceURL: "https://images.example.com/linux.img"}, {version: 0.0.0, sourceURL: "http://127.0.0.1:1/missing"}]
    podNetwork: {keepsAddresses: true, cidr: 10.244.0.0/16}
