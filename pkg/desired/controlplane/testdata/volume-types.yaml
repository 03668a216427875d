- allowVolumeExpansion: true
  metadata:
    annotations:
      resources.gardener.cloud/delete-on-invalid-update: "true"
      storageclass.kubernetes.io/is-default-class: "true"
    name: standard
  parameters:
    bus: scsi
    infraStorageClassName: ceph
  provisioner: csi.kubevirt.io
- deletionPolicy: Delete
  driver: csi.kubevirt.io
  metadata:
    annotations:
      resources.gardener.cloud/delete-on-invalid-update: "true"
      snapshot.storage.kubernetes.io/is-default-class: "false"
    name: zonal-snapshots
  parameters:
    infraSnapshotClassName: san-snapshots
- allowVolumeExpansion: true
  metadata:
    annotations:
      resources.gardener.cloud/delete-on-invalid-update: "true"
      storageclass.kubernetes.io/is-default-class: "false"
    name: zonal
  parameters:
    bus: scsi
    infraStorageClassName: san
  provisioner: csi.kubevirt.io
  volumeBindingMode: WaitForFirstConsumer
- deletionPolicy: Delete
  driver: csi.kubevirt.io
  metadata:
    annotations:
      resources.gardener.cloud/delete-on-invalid-update: "true"
      snapshot.storage.kubernetes.io/is-default-class: "true"
    name: default
---
|
  boundClasses:
    nvme: Host
    san: Zone
  hasCSIDriver: true
  ipFamilies:
  - IPv4
  kubeconfig: /etc/kubevirt/kubeconfig
  loadBalancers:
    allowedAnnotations: []
  namespace: tenant
  onPodNetwork: true
  owner:
    shootUID: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
    technicalID: shoot--dev--test
  storageClasses:
    ceph: []
    san:
    - san-snapshots
