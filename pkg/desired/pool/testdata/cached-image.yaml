apiVersion: cdi.kubevirt.io/v1beta1
kind: DataVolume
metadata:
  annotations:
    cdi.kubevirt.io/storage.bind.immediate.requested: "true"
    cdi.kubevirt.io/storage.deleteAfterCompletion: "false"
  labels:
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
    kubevirt.provider.extensions.gardener.cloud/image: "true"
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
  name: shoot--dev--test-image-883c021a97
  namespace: tenant
spec:
  source:
    http:
      url: https://images.example.com/24.4.0.img
  storage:
    resources:
      requests:
        storage: 40Gi
    storageClassName: ceph-block
status: {}
