apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
  name: shoot--dev--test-egress-668665e14a
  namespace: tenant
spec:
  egress:
  - to:
    - podSelector:
        matchLabels:
          kubevirt.io: virt-launcher
          kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
          kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
    - namespaceSelector:
        matchExpressions:
        - key: gardener.cloud/role
          operator: In
          values:
          - istio-ingress
    - namespaceSelector:
        matchExpressions:
        - key: handler.exposureclass.gardener.cloud/name
          operator: Exists
    - namespaceSelector:
        matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: In
          values:
          - ingress
    - ipBlock:
        cidr: 0.0.0.0/0
        except:
        - 10.96.0.0/12
  - ports:
    - port: 53
      protocol: UDP
    - port: 53
      protocol: TCP
    to:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: kube-system
  - ports:
    - port: 5353
      protocol: UDP
    - port: 5353
      protocol: TCP
    to:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: openshift-dns
  podSelector:
    matchLabels:
      kubevirt.io: virt-launcher
      kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
      kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
  policyTypes:
  - Egress
