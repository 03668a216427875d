# A shoot in the second provider cluster of cloudprofile.yaml.
apiVersion: core.gardener.cloud/v1beta1
kind: Shoot
metadata: {name: in-the-south, namespace: garden-dev}
spec:
  cloudProfile: {kind: CloudProfile, name: two-sites}
  credentialsBindingName: kubevirt-south
  region: south
  kubernetes: {version: 1.34.3}
  networking: {type: calico, pods: 100.96.0.0/11, services: 100.64.0.0/13}
  provider:
    type: kubevirt
    infrastructureConfig:
      apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
      kind: InfrastructureConfig
      networks:
        profileNetworks: [{name: prod, default: true}]
    workers:
    - name: main
      minimum: 2
      maximum: 4
      zones: [default]
      machine: {type: standard-2, image: {name: ubuntu}}
      volume: {type: standard, size: 40Gi}
