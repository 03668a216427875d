#!/bin/sh
# Prints a kubeconfig for the service account in role.yaml, with the server of kubectl's current context.
#   usage: kubeconfig.sh NAMESPACE [DURATION] > provider.kubeconfig
set -eu
namespace=${1:?usage: kubeconfig.sh NAMESPACE [DURATION]}
cluster() { kubectl config view --minify --flatten -o "jsonpath={.clusters[0].cluster.$1}"; }
server=$(cluster server)
ca=$(cluster certificate-authority-data)
# Deleting this Secret revokes the token, and no other.
anchor=$(kubectl create -n "$namespace" --validate=false -o 'jsonpath={.metadata.name}' -f - <<EOF
apiVersion: v1
kind: Secret
metadata: {generateName: gardener-token-, labels: {kubevirt.provider.extensions.gardener.cloud/token: "true"}}
EOF
)
token=$(kubectl create token gardener -n "$namespace" --duration "${2:-8760h}" --bound-object-kind Secret --bound-object-name "$anchor")

cat <<EOF
apiVersion: v1
kind: Config
current-context: provider
contexts: [{name: provider, context: {cluster: provider, user: $anchor, namespace: "$namespace"}}]
clusters: [{name: provider, cluster: {server: "$server", certificate-authority-data: "$ca"}}]
users: [{name: $anchor, user: {token: "$token"}}]
EOF
