# A localnet network of OVN-Kubernetes, whose addresses move with a migrating VM. It goes with ../cloudprofile.yaml.
apiVersion: core.gardener.cloud/v1beta1
kind: Shoot
metadata: {name: ovn-kubernetes, namespace: garden-dev}
spec:
  cloudProfile: {kind: CloudProfile, name: kubevirt}
  credentialsBindingName: kubevirt
  region: north
  kubernetes: {version: 1.34.3}
  networking: {type: calico, nodes: 10.20.0.0/24, pods: 100.96.0.0/11, services: 100.64.0.0/13}
  provider:
    type: kubevirt
    infrastructureConfig:
      apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
      kind: InfrastructureConfig
      networks:
        tenantNetworks:
        - name: nodes
          default: true
          config: |
            {"cniVersion": "1.0.0", "name": "physnet", "type": "ovn-k8s-cni-overlay", "topology": "localnet", "vlanID": 20,
             "subnets": "10.20.0.0/24", "excludeSubnets": "10.20.0.0/29", "allowPersistentIPs": true}
          addressing:
            routes: [{to: 0.0.0.0/0, via: 10.20.0.1}]
            nameservers: [10.20.0.2]
    workers:
    - name: main
      minimum: 2
      maximum: 4
      zones: [north-a]
      machine: {type: standard-2, image: {name: gardenlinux}}
      volume: {type: standard, size: 40Gi}
