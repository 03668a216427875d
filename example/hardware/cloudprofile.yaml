# GPUs, an instancetype, overcommit and arm64, with images from a registry and a DataSource.
apiVersion: core.gardener.cloud/v1beta1
kind: CloudProfile
metadata:
  name: kubevirt-hardware
spec:
  type: kubevirt
  seedSelector: {providerTypes: ["*"]} # without it, only seeds that run on KubeVirt qualify
  kubernetes:
    versions: [{version: 1.34.3}]
  machineCapabilities:
  - {name: architecture, values: [amd64, arm64]}
  machineImages:
  - name: ubuntu
    versions:
    - version: 24.4.0
      cri: [{name: containerd}]
      capabilityFlavors: [{architecture: [amd64]}, {architecture: [arm64]}]
  machineTypes:
  - {name: shared-4, cpu: "4", gpu: "0", memory: 8Gi, capabilities: {architecture: [amd64]}}
  - {name: gpu-8, cpu: "8", gpu: "2", memory: 32Gi, capabilities: {architecture: [amd64]}}
  - {name: a10-4, cpu: "4", gpu: "1", memory: 16Gi, capabilities: {architecture: [amd64]}}
  - {name: arm-4, cpu: "4", gpu: "0", memory: 8Gi, capabilities: {architecture: [arm64]}}
  volumeTypes:
  - {name: standard, class: ceph-block}
  regions:
  - name: north
    zones: [{name: north-a}, {name: north-b}]
  providerConfig:
    apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
    kind: CloudProfileConfig
    machineImages:
    - name: ubuntu
      versions:
      - version: 24.4.0
        capabilityFlavors:
        - capabilities: {architecture: [amd64]}
          dataSource: {namespace: infra, name: ubuntu}
        - capabilities: {architecture: [arm64]}
          sourceURL: docker://images.example.com/ubuntu:24.04-arm64
          size: 6Gi
          # A private mirror also takes secretName and certConfigMapName.
    machineTypes:
    - name: shared-4
      requests: {cpu: "1"}
    - name: gpu-8
      gpus: [{deviceName: nvidia.com/A10, count: 2}]
      hosts:
        tolerations: [{key: nvidia.com/gpu, operator: Exists}]
    - name: a10-4
      instancetype: {kind: VirtualMachineClusterInstancetype, name: a10.xlarge}
      hosts:
        tolerations: [{key: nvidia.com/gpu, operator: Exists}]
