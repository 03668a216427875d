# Both IP families, with static addresses. It goes with ../cloudprofile.yaml.
apiVersion: core.gardener.cloud/v1beta1
kind: Shoot
metadata: {name: dual-stack, namespace: garden-dev}
spec:
  cloudProfile: {kind: CloudProfile, name: kubevirt}
  credentialsBindingName: kubevirt
  region: north
  kubernetes: {version: 1.34.3}
  networking: {type: calico, ipFamilies: [IPv4, IPv6], pods: 100.96.0.0/11, services: 100.64.0.0/13}
  provider:
    type: kubevirt
    infrastructureConfig:
      apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
      kind: InfrastructureConfig
      networks:
        profileNetworks: [{name: prod, default: true}]
        ipv6: {podCIDR: "fd00:30::/48", serviceCIDR: "fd00:40::/112"}
    workers:
    - name: main
      minimum: 2
      maximum: 4
      zones: [north-a]
      machine: {type: standard-2, image: {name: gardenlinux}}
      volume: {type: standard, size: 40Gi}
