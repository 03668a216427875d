- allowVolumeExpansion: true
  metadata:
    annotations:
      resources.gardener.cloud/delete-on-invalid-update: "true"
      storageclass.kubernetes.io/is-default-class: "false"
    name: standard
  parameters:
    bus: scsi
    infraStorageClassName: ceph-block
  provisioner: csi.kubevirt.io
- allowVolumeExpansion: true
  metadata:
    annotations:
      resources.gardener.cloud/delete-on-invalid-update: "true"
      storageclass.kubernetes.io/is-default-class: "true"
    name: fast
  parameters:
    bus: scsi
    infraStorageClassName: nvme
  provisioner: csi.kubevirt.io
- deletionPolicy: Delete
  driver: csi.kubevirt.io
  metadata:
    annotations:
      resources.gardener.cloud/delete-on-invalid-update: "true"
      snapshot.storage.kubernetes.io/is-default-class: "true"
    name: default
