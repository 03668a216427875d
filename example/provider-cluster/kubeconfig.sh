#!/bin/sh
# Prints a kubeconfig for the service account in role.yaml, with the server of kubectl's current context.
#   usage: kubeconfig.sh NAMESPACE [DURATION] > provider.kubeconfig
set -eu
namespace=${1:?usage: kubeconfig.sh NAMESPACE [DURATION]}
cluster() { kubectl config view --minify --flatten -o "jsonpath={.clusters[0].cluster.$1}"; }
server=$(cluster server)
ca=$(cluster certificate-authority-data)
token=$(kubectl create token gardener -n "$namespace" --duration "${2:-8760h}")

cat <<EOF
apiVersion: v1
kind: Config
current-context: provider
contexts: [{name: provider, context: {cluster: provider, user: gardener, namespace: "$namespace"}}]
clusters: [{name: provider, cluster: {server: "$server", certificate-authority-data: "$ca"}}]
users: [{name: gardener, user: {token: "$token"}}]
EOF
