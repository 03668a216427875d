apiVersion: v2
name: gardener-extension-admission-kubevirt-runtime
description: The admission webhooks of the KubeVirt provider, in the cluster that runs the garden
version: 0.1.0
