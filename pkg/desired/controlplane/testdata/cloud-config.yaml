|
  hasCSIDriver: true
  ipFamilies:
  - IPv4
  kubeconfig: /etc/kubevirt/kubeconfig
  namespace: tenant
  onPodNetwork: false
  owner:
    shootUID: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
    technicalID: shoot--dev--test
  storageClasses:
    ceph-block: []
    nvme: []
---
|
  apiVersion: v1
  clusters:
  - cluster:
      server: https://provider.example.com
    name: provider
  contexts:
  - context:
      cluster: provider
      namespace: tenant
      user: provider
    name: provider
  current-context: provider
  kind: Config
  users:
  - name: provider
    user:
      token: example
