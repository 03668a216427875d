# The images that the extension deploys. The chart value imageVectorOverwrite replaces any of them.
images:
# No images of ours are published: the chart puts its values images.driver, images.cloudController and images.csiDriver here.
- {name: machine-controller-manager-provider-kubevirt, repository: registry.example.com/machine-controller-manager-provider-kubevirt, tag: unpublished}
- {name: cloud-controller-manager-kubevirt, repository: registry.example.com/cloud-controller-manager-kubevirt, tag: unpublished}
- {name: csi-driver-kubevirt, repository: registry.example.com/csi-driver-kubevirt, tag: unpublished}
- {name: csi-provisioner, repository: registry.k8s.io/sig-storage/csi-provisioner, tag: v6.3.0, targetVersion: ">= 1.34"}
- {name: csi-provisioner, repository: registry.k8s.io/sig-storage/csi-provisioner, tag: v5.3.0, targetVersion: "< 1.34"}
- {name: csi-resizer, repository: registry.k8s.io/sig-storage/csi-resizer, tag: v2.2.1, targetVersion: ">= 1.34"}
- {name: csi-resizer, repository: registry.k8s.io/sig-storage/csi-resizer, tag: v1.14.0, targetVersion: "< 1.34"}
- {name: csi-attacher, repository: registry.k8s.io/sig-storage/csi-attacher, tag: v4.12.0}
- {name: csi-snapshotter, repository: registry.k8s.io/sig-storage/csi-snapshotter, tag: v8.6.0}
- {name: csi-snapshot-controller, repository: registry.k8s.io/sig-storage/snapshot-controller, tag: v8.6.0}
- {name: csi-node-driver-registrar, repository: registry.k8s.io/sig-storage/csi-node-driver-registrar, tag: v2.17.0}
- {name: csi-liveness-probe, repository: registry.k8s.io/sig-storage/livenessprobe, tag: v2.19.0}
