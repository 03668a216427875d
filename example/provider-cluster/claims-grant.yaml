# Lets a provider namespace's shoots claim addresses in the claimNamespace of an offered network:
#   sed 's/NAMESPACE/tenant/g; s/CLAIMS/ipam/g' claims-grant.yaml | kubectl apply -f -
# Keep no other Leases in that namespace.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: gardener.NAMESPACE.claims.CLAIMS}
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: "CLAIMS"}}
    resourceRules:
    - {apiGroups: [coordination.k8s.io], resources: [leases], apiVersions: [v1], operations: [CREATE, UPDATE, DELETE]}
  matchConditions:
  - name: lacks-this-right-in-the-whole-cluster
    expression: >-
      !(request.operation == 'UPDATE' ? ['update', 'patch'] : [request.operation.lowerAscii()]).exists(verb,
      authorizer.group(request.resource.group).resource(request.resource.resource).check(verb).allowed())
  variables:
  - {name: label, expression: "'kubevirt.provider.extensions.gardener.cloud/provider-namespace'"}
  validations:
  # A claim of v0.2.0-dev lacks the label until its shoot's driver has added it.
  - expression: object == null || object.metadata.?labels[?variables.label].orValue('') != ''
    message: a claim needs the label of its provider namespace; upgrade the extension, and reconcile the shoot
    reason: Forbidden
  - expression: >-
      [object, oldObject].all(claim, claim == null || claim.metadata.?labels[?variables.label].orValue('') == '' ||
      authorizer.group('kubevirt.io').resource('virtualmachines').namespace(claim.metadata.labels[variables.label]).check('create').allowed())
    message: this claim is another team's; leave it alone
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: gardener.NAMESPACE.claims.CLAIMS}
spec: {policyName: gardener.NAMESPACE.claims.CLAIMS, validationActions: [Deny]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: gardener.NAMESPACE.claims, namespace: "CLAIMS"}
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list, watch, create, update, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: gardener.NAMESPACE.claims, namespace: "CLAIMS"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gardener.NAMESPACE.claims}
subjects: [{kind: ServiceAccount, name: gardener, namespace: "NAMESPACE"}]
