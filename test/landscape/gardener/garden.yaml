{apiVersion: v1, kind: Namespace, metadata: {name: garden}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: gardener-system-seed-lease}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: gardener-system-public}}
---
# gardenlet compares its own version with this one.
apiVersion: v1
kind: ConfigMap
metadata: {namespace: gardener-system-public, name: gardener-info}
data: {gardenerAPIServer: "version: v0.0.0"}
---
apiVersion: v1
kind: ConfigMap
metadata: {namespace: kube-system, name: cluster-identity}
data: {cluster-identity: envtest}
---
# The credentials for DNS and backups, which the stand-ins do not read.
apiVersion: v1
kind: Secret
metadata: {namespace: garden, name: stand-in}
stringData: {unused: unused}
---
apiVersion: v1
kind: Secret
metadata: {namespace: garden, name: monitoring, labels: {gardener.cloud/role: global-monitoring}}
stringData: {username: unused, password: unused}
