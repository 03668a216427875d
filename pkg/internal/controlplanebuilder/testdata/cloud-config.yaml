|
  infraLabels:
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
  instancesV2:
    enabled: true
    zoneAndRegionEnabled: false
  kubeconfig: /etc/kubevirt/kubeconfig
  loadBalancer:
    enableEPSController: false
    enabled: true
    selectorless: true
  namespace: tenant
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
