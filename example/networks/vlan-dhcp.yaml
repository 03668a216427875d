# A VLAN with a DHCP server. It goes with ../cloudprofile.yaml.
apiVersion: core.gardener.cloud/v1beta1
kind: Shoot
metadata: {name: vlan-dhcp, namespace: garden-dev}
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
          config: '{"cniVersion": "1.0.0", "type": "bridge", "bridge": "br-tenants", "vlan": 20}'
    workers:
    - name: main
      minimum: 2
      maximum: 4
      zones: [north-a]
      machine: {type: standard-2, image: {name: gardenlinux}}
      volume: {type: standard, size: 40Gi}
