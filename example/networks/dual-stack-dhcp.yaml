# Both IP families, from a DHCP server and a router outside the provider cluster. It goes with ../cloudprofile.yaml.
apiVersion: core.gardener.cloud/v1beta1
kind: Shoot
metadata: {name: dual-dhcp, namespace: garden-dev}
spec:
  cloudProfile: {kind: CloudProfile, name: kubevirt}
  credentialsBindingName: kubevirt
  region: north
  kubernetes: {version: 1.34.3}
  networking: {type: calico, ipFamilies: [IPv4, IPv6], nodes: 10.20.0.0/24, pods: 100.96.0.0/11, services: 100.64.0.0/13}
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
        ipv6: {nodeCIDR: "fd00:20::/64", podCIDR: "fd00:30::/48", serviceCIDR: "fd00:40::/112"}
    workers:
    - name: main
      minimum: 2
      maximum: 4
      zones: [north-a]
      machine: {type: standard-2, image: {name: gardenlinux}}
      volume: {type: standard, size: 40Gi}
