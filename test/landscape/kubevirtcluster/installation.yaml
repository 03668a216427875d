apiVersion: kubevirt.io/v1
kind: KubeVirt
metadata: {name: kubevirt, namespace: infra}
spec:
  configuration:
    developerConfiguration: {featureGates: [CPUManager, HostDevices, ExperimentalIgnitionSupport]}
    network:
      binding:
        l2bridge: {domainAttachmentType: managedTap, migration: {}}
        managedtap: {domainAttachmentType: managedTap}
status: {observedKubeVirtVersion: v1.9.0, defaultArchitecture: amd64}
---
# What KubeVirt and CDI let every user read.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kubevirt-public}
rules:
- {apiGroups: [kubevirt.io], resources: [kubevirts], verbs: [get, list]}
- {apiGroups: [cdi.kubevirt.io], resources: [storageprofiles], verbs: [get, list, watch]}
- {apiGroups: [instancetype.kubevirt.io], resources: [virtualmachineclusterinstancetypes, virtualmachineclusterpreferences], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kubevirt-public}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kubevirt-public}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}]
---
apiVersion: v1
kind: Node
metadata:
  name: gpu
  labels: {kubernetes.io/hostname: gpu, kubernetes.io/arch: amd64, kubevirt.io/schedulable: "true", topology.kubernetes.io/region: north, topology.kubernetes.io/zone: north-a}
spec:
  taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
status:
  capacity: {cpu: "64", memory: 256Gi, pods: "100", nvidia.com/A10: "2"}
---
apiVersion: v1
kind: Node
metadata:
  name: arm
  labels: {kubernetes.io/hostname: arm, kubernetes.io/arch: arm64, kubevirt.io/schedulable: "true", topology.kubernetes.io/region: north, topology.kubernetes.io/zone: north-b}
status:
  capacity: {cpu: "64", memory: 256Gi, pods: "100"}
---
apiVersion: instancetype.kubevirt.io/v1beta1
kind: VirtualMachineClusterInstancetype
metadata: {name: a10.xlarge}
spec:
  cpu: {guest: 4}
  memory: {guest: 16Gi}
  gpus: [{name: gpu, deviceName: nvidia.com/A10}]
---
apiVersion: cdi.kubevirt.io/v1beta1
kind: DataVolume
metadata: {name: ubuntu, namespace: infra}
spec:
  source: {http: {url: "https://images.example.com/ubuntu.img"}}
  storage: {resources: {requests: {storage: 6Gi}}}
---
apiVersion: cdi.kubevirt.io/v1beta1
kind: DataSource
metadata: {name: ubuntu, namespace: infra}
spec:
  source: {pvc: {name: ubuntu, namespace: infra}}
