# For `make demo GUESTS=real`. The landscape downloads none of these URLs: their last parts name the images that it
# builds from Debian's packages.
apiVersion: core.gardener.cloud/v1beta1
kind: CloudProfile
metadata:
  name: guests
spec:
  type: kubevirt
  seedSelector: {providerTypes: ["*"]} # without it, only seeds that run on KubeVirt qualify
  kubernetes:
    versions:
    - version: 1.34.3
  machineImages:
  - name: netplan
    versions: [{version: 13.0.0, architectures: [amd64], cri: [{name: containerd}]}]
  - name: networkd
    versions: [{version: 13.0.0, architectures: [amd64], cri: [{name: containerd}]}]
  - name: config-drive
    versions: [{version: 13.0.0, architectures: [amd64], cri: [{name: containerd}]}]
  - name: ignition
    versions: [{version: 13.0.0, architectures: [amd64], cri: [{name: containerd}]}]
  machineTypes:
  - {name: emulated-1, cpu: "1", gpu: "0", memory: 2Gi, architecture: amd64}
  volumeTypes:
  - {name: standard, class: ceph-block}
  - {name: fast, class: nvme}
  regions:
  - name: north
    zones: [{name: north-a}]
  providerConfig:
    apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
    kind: CloudProfileConfig
    machineImages:
    - name: netplan
      versions: [{version: 13.0.0, sourceURL: "https://images.example.com/debian-netplan.img"}]
    - name: networkd
      versions: [{version: 13.0.0, sourceURL: "https://images.example.com/debian-networkd.img"}]
    - name: config-drive
      versions: [{version: 13.0.0, sourceURL: "https://images.example.com/debian-netplan.img", userDataFormat: ConfigDrive}]
    - name: ignition
      versions: [{version: 13.0.0, sourceURL: "https://images.example.com/debian-ignition.img", userDataFormat: IgnitionQEMU}]
