apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
  name: shoot--dev--test
  namespace: tenant
spec:
  ingress:
  - from:
    - podSelector:
        matchLabels:
          kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
          kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
  - ports:
    - endPort: 32767
      port: 30000
      protocol: TCP
    - endPort: 32767
      port: 30000
      protocol: UDP
    - endPort: 32767
      port: 30000
      protocol: SCTP
  podSelector:
    matchLabels:
      cluster.x-k8s.io/role: worker
      kubevirt.io: virt-launcher
      kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
      kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
  policyTypes:
  - Ingress
