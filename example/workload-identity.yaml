# Short-lived tokens in place of a kubeconfig. In the provider cluster, bind the Role to the user in status.sub.
apiVersion: security.gardener.cloud/v1alpha1
kind: WorkloadIdentity
metadata:
  name: kubevirt-identity
  namespace: garden-dev
spec:
  audiences: [kubevirt]
  targetSystem:
    type: kubevirt
    providerConfig:
      apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
      kind: WorkloadIdentityConfig
      server: https://provider.example.com
      namespace: tenant
      # caBundle: the server's CA as PEM, unless a public one has signed its certificate
---
apiVersion: security.gardener.cloud/v1alpha1
kind: CredentialsBinding
metadata:
  name: kubevirt-identity
  namespace: garden-dev
provider:
  type: kubevirt
credentialsRef: {apiVersion: security.gardener.cloud/v1alpha1, kind: WorkloadIdentity, name: kubevirt-identity, namespace: garden-dev}
