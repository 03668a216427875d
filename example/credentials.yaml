# Make the Secret first:
#   kubectl -n garden-dev create secret generic kubevirt --from-file=kubeconfig=provider.kubeconfig
apiVersion: security.gardener.cloud/v1alpha1
kind: CredentialsBinding
metadata:
  name: kubevirt
  namespace: garden-dev
provider:
  type: kubevirt
credentialsRef: {apiVersion: v1, kind: Secret, name: kubevirt, namespace: garden-dev}
