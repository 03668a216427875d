# The configuration of crd-ref-docs, which writes docs/usage/api.md.
processor:
  ignoreFields: [TypeMeta$]
render:
  kubernetesVersion: "1.34"
