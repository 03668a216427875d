apiVersion: v2
name: gardener-extension-provider-kubevirt
description: The Gardener extension that gives shoots KubeVirt VMs as nodes
version: 0.1.0
