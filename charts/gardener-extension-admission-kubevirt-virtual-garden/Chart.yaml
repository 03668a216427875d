apiVersion: v2
name: gardener-extension-admission-kubevirt-virtual-garden
description: The permissions of the KubeVirt provider's admission webhooks in the garden
version: 0.1.0
