# Holds a provider namespace's credentials to what shoots need. It takes Kubernetes 1.31. `gardener-kubevirt tenant` fills
# in the lists from a CloudProfile. By hand, fill them in, and then:
#   sed 's/NAMESPACE/tenant/g' policy.yaml | kubectl apply -f -
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: gardener.NAMESPACE.limits}
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: "NAMESPACE"}}
    resourceRules:
    - {apiGroups: [""], resources: [secrets, services, persistentvolumeclaims], apiVersions: [v1], operations: [CREATE, UPDATE, DELETE]}
    - {apiGroups: [discovery.k8s.io], resources: [endpointslices], apiVersions: [v1], operations: [CREATE, UPDATE, DELETE]}
    - {apiGroups: [networking.k8s.io], resources: [networkpolicies], apiVersions: [v1], operations: [CREATE, UPDATE, DELETE]}
    - {apiGroups: [coordination.k8s.io], resources: [leases], apiVersions: [v1], operations: [CREATE, UPDATE, DELETE]}
    - {apiGroups: [k8s.cni.cncf.io], resources: [network-attachment-definitions], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE]}
    - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshots], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE]}
    - {apiGroups: [cdi.kubevirt.io], resources: [datavolumes], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE]}
    - {apiGroups: [kubevirt.io], resources: [virtualmachines, virtualmachineinstances, virtualmachineinstancemigrations], apiVersions: ["*"], operations: [CREATE, DELETE]}
  matchConditions:
  # That leaves out the operator and the cluster's controllers, and takes in the team under any name.
  - name: lacks-this-right-in-the-whole-cluster
    expression: >-
      !(request.operation == 'UPDATE' ? ['update', 'patch'] : [request.operation.lowerAscii()]).exists(verb,
      authorizer.group(request.resource.group).resource(request.resource.resource).check(verb).allowed())
  variables:
  # What the CloudProfile offers. Each is a JSON list of strings.
  - {name: storageClasses, expression: '[]'}
  - {name: imageServers, expression: '[]'} # such as https://images.example.com
  - {name: networks, expression: '[]'} # namespace/name
  - {name: bindingPlugins, expression: '[]'}
  - {name: nodeRanges, expression: '["0.0.0.0/0", "::/0"]'} # narrow it to the pod range and the networks' subnets
  - {name: devices, expression: '[]'}
  - {name: instancetypes, expression: '[]'} # and preferences, as Kind/name
  - {name: tolerations, expression: '[]'} # key:operator:value:effect
  - {name: priorityClasses, expression: '[]'}
  - {name: vmAnnotations, expression: '[]'} # key=value
  - {name: loadBalancerClasses, expression: '[""]'} # "" stands for none
  - {name: loadBalancerAnnotations, expression: '[]'} # key=value
  - {name: fixedAnnotations, expression: '[]'} # the keys of those, which can have no other value
  - {name: allowedAnnotations, expression: '[]'}
  - {name: allowedAddresses, expression: '[]'}

  # The request. What it does not hold is empty.
  - {name: new, expression: 'object == null ? dyn({}) : dyn(object)'}
  - {name: old, expression: 'oldObject == null ? dyn({}) : dyn(oldObject)'}
  - {name: writes, expression: "object == null ? '' : request.resource.resource"}
  - {name: vm, expression: "variables.writes == 'virtualmachines' ? variables.new.spec : dyn({})"}
  - {name: instance, expression: 'variables.vm.?template.?spec.orValue({})'}
  - {name: hardware, expression: 'variables.instance.?domain.?devices.orValue({})'}
  - {name: disks, expression: "variables.writes == 'datavolumes' ? dyn([variables.new]) : variables.vm.?dataVolumeTemplates.orValue([])"}
  - {name: newDisks, expression: "request.operation == 'CREATE' ? variables.disks : dyn([])"}
  - {name: service, expression: "variables.writes == 'services' ? variables.new : dyn({})"}
  - {name: slice, expression: "variables.writes == 'endpointslices' ? variables.new : dyn({})"}
  - {name: ours, expression: "'kubevirt.provider.extensions.gardener.cloud/'"}
  - name: hasNetworksGrant
    expression: authorizer.group('k8s.cni.cncf.io').resource('network-attachment-definitions').namespace(request.namespace).check('create').allowed()
  - name: remedy
    expression: "'; use what the CloudProfile offers or, if it offers that, have the operator apply `gardener-kubevirt tenant sync`'"

  # What the request holds, and the lists do not.
  - name: otherFields
    expression: >-
      variables.instance.filter(field, !(field in ['affinity', 'architecture', 'dnsConfig', 'dnsPolicy', 'domain', 'evictionStrategy',
      'hostname', 'networks', 'nodeSelector', 'priorityClassName', 'terminationGracePeriodSeconds', 'tolerations', 'volumes']))
  - name: otherNetworks
    expression: >-
      variables.instance.?networks.orValue([]).filter(network, has(network.multus)).map(network, network.multus.networkName)
      .filter(name, !(name in variables.networks))
  - name: otherPlugins
    expression: >-
      variables.hardware.?interfaces.orValue([]).filter(nic, has(nic.binding)).map(nic, nic.binding.name)
      .filter(name, !(name in variables.bindingPlugins))
  - name: otherVMAnnotations # KubeVirt adds pci-topology-version by itself
    expression: >-
      variables.vm.?template.?metadata.?annotations.orValue({}).filter(key, !key.startsWith(variables.ours) &&
      !(key in ['kubevirt.io/ignitiondata', 'kubevirt.io/placePCIDevicesOnRootComplex', 'kubevirt.io/pci-topology-version',
      'kubevirt.io/allow-pod-bridge-network-live-migration']) &&
      !((key + '=' + variables.vm.template.metadata.annotations[key]) in variables.vmAnnotations))
  - name: otherTolerations
    expression: >-
      variables.instance.?tolerations.orValue([])
      .map(t, t.?key.orValue('') + ':' + t.?operator.orValue('Equal') + ':' + t.?value.orValue('') + ':' + t.?effect.orValue(''))
      .filter(toleration, !(toleration in variables.tolerations))
  - name: otherDevices
    expression: >-
      (variables.hardware.?gpus.orValue([]) + variables.hardware.?hostDevices.orValue([])).map(device, device.?deviceName.orValue(''))
      .filter(name, !(name in variables.devices))
  - name: otherInstancetypes
    expression: >-
      ['instancetype', 'preference'].filter(field, field in variables.vm).map(field, variables.vm[field])
      .filter(type, size(type) != 2 || !((type.?kind.orValue('') + '/' + type.?name.orValue('')) in variables.instancetypes))
      .map(type, type.?name.orValue(''))
  - name: otherURLs
    expression: >-
      variables.newDisks.map(disk, disk.spec.?source.?http.?url.or(disk.spec.?source.?registry.?url).orValue('')).filter(url, url != '' &&
      !variables.imageServers.exists(server, url == server || url.startsWith(server + '/') || url.startsWith(server + '?')))
  - name: otherClasses
    expression: >-
      variables.newDisks.map(disk, disk.spec.?storage.?storageClassName.orValue('(default)'))
      .filter(class, class != '(default)' && !(class in variables.storageClasses))
  - name: otherDiskAnnotations # CDI adds clone.token by itself
    expression: >-
      variables.disks.map(disk, disk.metadata.?annotations.orValue({}).filter(key, !key.startsWith(variables.ours) &&
      !(key in ['cdi.kubevirt.io/storage.bind.immediate.requested', 'cdi.kubevirt.io/storage.deleteAfterCompletion',
      'cdi.kubevirt.io/storage.clone.token']) && disk.metadata.annotations[?key] != variables.old.?metadata.?annotations[?key]))
      .filter(keys, size(keys) > 0)
  - name: setAnnotations # those of a Service that are new or changed, and not the operator's own
    expression: >-
      variables.service.?metadata.?annotations.orValue({}).filter(key, !key.startsWith(variables.ours) &&
      variables.service.metadata.annotations[?key] != variables.old.?metadata.?annotations[?key] &&
      !((key + '=' + variables.service.metadata.annotations[key]) in variables.loadBalancerAnnotations))
  - name: otherServiceAnnotations
    expression: >-
      variables.setAnnotations.filter(key, key in variables.fixedAnnotations ||
      !variables.allowedAnnotations.exists(allowed, key == allowed || allowed.endsWith('*') && key.startsWith(allowed.substring(0, size(allowed) - 1))))
  # Each pass over a large slice delays its load balancer, so there are only two.
  - {name: endpoints, expression: 'variables.slice.?endpoints.orValue([])'}
  - name: likelyRanges # a slice's addresses share a network, so this spares most of the search
    expression: variables.nodeRanges.filter(range, cidr(range).containsIP(variables.endpoints[0].addresses[0]))
  - name: otherEndpoints
    expression: >-
      variables.endpoints.filter(endpoint, !variables.likelyRanges.exists(range, cidr(range).containsIP(endpoint.addresses[0])) &&
      !variables.nodeRanges.exists(range, cidr(range).containsIP(endpoint.addresses[0])) &&
      !variables.old.?endpoints.orValue([]).exists(earlier, endpoint.addresses[0] in earlier.addresses))

  validations:
  - expression: >-
      [variables.new, variables.old].all(it, size(it) == 0 ||
      ['cluster', 'shoot-uid'].all(label, (variables.ours + label) in it.metadata.?labels.orValue({})))
    message: a team may touch only objects with a shoot's labels; ask the operator for anything else
    reason: Forbidden
  - expression: variables.writes != 'secrets' || variables.new.type == 'Opaque'
    message: a team's Secrets must have the type Opaque; ask the operator for a token
    reason: Forbidden

  # VMs
  - expression: size(variables.otherFields) == 0
    messageExpression: "'no node needs the field ' + variables.otherFields[0] + '; leave it out'"
    reason: Forbidden
  - expression: size(variables.otherNetworks) == 0 || variables.hasNetworksGrant
    messageExpression: "'the network ' + variables.otherNetworks[0] + ' needs the grant `networks`' + variables.remedy"
    reason: Forbidden
  - expression: size(variables.otherPlugins) == 0 || variables.hasNetworksGrant
    messageExpression: "'the binding plugin ' + variables.otherPlugins[0] + ' needs the grant `networks`' + variables.remedy"
    reason: Forbidden
  - expression: variables.instance.?networks.orValue([]).all(network, !network.?multus.?default.orValue(false))
    message: no node needs multus.default; leave it out
    reason: Forbidden
  - expression: size(variables.otherVMAnnotations) == 0
    messageExpression: "'the VM annotation ' + variables.otherVMAnnotations[0] + ' is not allowed with this value' + variables.remedy"
    reason: Forbidden
  - expression: >-
      variables.instance.?volumes.orValue([]).all(volume, volume.all(field,
      field in ['name', 'dataVolume', 'cloudInitNoCloud', 'cloudInitConfigDrive', 'secret']))
    message: a node's volumes are DataVolumes, cloud-init disks and Secrets; leave out the others
    reason: Forbidden
  - expression: >-
      !variables.instance.?domain.?firmware.?kernelBoot.hasValue() && !has(variables.hardware.filesystems) &&
      !has(variables.hardware.downwardMetrics)
    message: no node needs kernelBoot, filesystems or downwardMetrics; leave them out
    reason: Forbidden
  - expression: size(variables.otherTolerations) == 0
    messageExpression: "'the toleration ' + variables.otherTolerations[0] + ' is not allowed' + variables.remedy"
    reason: Forbidden
  - expression: '!has(variables.instance.priorityClassName) || variables.instance.priorityClassName in variables.priorityClasses'
    messageExpression: "'the priority class ' + variables.instance.priorityClassName + ' is not allowed' + variables.remedy"
    reason: Forbidden
  - expression: size(variables.otherDevices) == 0
    messageExpression: "'the device ' + variables.otherDevices[0] + ' is not allowed' + variables.remedy"
    reason: Forbidden
  - expression: >-
      ['requests', 'limits'].all(field, variables.instance.?domain.?resources[?field].orValue({}).all(name, name in ['cpu', 'memory']))
    message: a node's resources are cpu and memory; get devices through a machine type
    reason: Forbidden
  - expression: size(variables.otherInstancetypes) == 0
    messageExpression: "'the instancetype or preference ' + variables.otherInstancetypes[0] + ' is not allowed' + variables.remedy"
    reason: Forbidden
  - expression: >-
      ['podAffinity', 'podAntiAffinity'].map(field, variables.instance.?affinity[?field].orValue({})).all(affinity,
      (affinity.?requiredDuringSchedulingIgnoredDuringExecution.orValue([]) +
      affinity.?preferredDuringSchedulingIgnoredDuringExecution.orValue([]).map(weighted, weighted.podAffinityTerm))
      .all(term, !has(term.namespaces) && !has(term.namespaceSelector)))
    message: a node's affinity cannot name other namespaces; leave them out
    reason: Forbidden
  - expression: variables.writes != 'virtualmachineinstancemigrations' || !has(variables.new.spec.sendTo) && !has(variables.new.spec.receive)
    message: a node migrates within its cluster; leave out sendTo and receive
    reason: Forbidden

  # Disks, also those in a VM's templates
  - expression: >-
      variables.newDisks.all(disk, disk.spec.?source.orValue({}).all(field, field in ['blank', 'pvc', 'snapshot', 'http', 'registry']) &&
      size(disk.spec.?source.orValue({})) < 2 &&
      disk.spec.?source.?registry.orValue({}).all(field, field in ['url', 'secretRef', 'certConfigMap']))
    message: a disk is blank, a clone, or imported by CDI's own pod from one URL; use one of those sources
    reason: Forbidden
  - expression: size(variables.otherURLs) == 0
    messageExpression: "'the server of the image ' + variables.otherURLs[0] + ' is not allowed' + variables.remedy"
    reason: Forbidden
  - expression: size(variables.otherClasses) == 0
    messageExpression: "'the storage class ' + variables.otherClasses[0] + ' is not allowed' + variables.remedy"
    reason: Forbidden
  - expression: >-
      variables.newDisks.all(disk, disk.spec.all(field, field in ['source', 'sourceRef', 'storage']) &&
      disk.spec.?storage.orValue({}).all(field, field in ['accessModes', 'dataSourceRef', 'resources', 'storageClassName', 'volumeMode']))
    message: a disk has a source, a size, a class and modes, and cannot pick a volume, a priority or an account; leave the rest out
    reason: Forbidden
  - expression: >-
      variables.newDisks.all(disk, !disk.spec.?storage.?dataSourceRef.hasValue() ||
      size(disk.spec.storage.dataSourceRef) == 2 && disk.spec.storage.dataSourceRef.kind == 'PersistentVolumeClaim')
    message: a disk's dataSourceRef can name only a claim of its namespace; use such a claim
    reason: Forbidden
  - expression: size(variables.otherDiskAnnotations) == 0
    messageExpression: "'no disk needs the annotation ' + variables.otherDiskAnnotations[0][0] + '; leave it out'"
    reason: Forbidden
  - expression: >-
      variables.writes != 'persistentvolumeclaims' || size(variables.old) > 0 &&
      ['annotations', 'labels', 'finalizers', 'ownerReferences'].all(field, variables.new.metadata[?field] == variables.old.metadata[?field]) &&
      variables.new.spec.all(field, field == 'resources' || variables.new.spec[?field] == variables.old.spec[?field])
    message: a team may change only the size of a claim; leave the rest as it is
    reason: Forbidden

  # Load balancers. What one has already may stay.
  - expression: >-
      size(variables.service) == 0 || variables.service.spec.type == 'LoadBalancer' &&
      variables.service.spec.?externalIPs.orValue([]).all(address, address in variables.old.?spec.?externalIPs.orValue([]))
    message: a team's Services are load balancers without externalIPs; use the address that the cluster gives
    reason: Forbidden
  - expression: >-
      size(variables.service) == 0 || variables.service.spec.?loadBalancerClass.orValue('') in variables.loadBalancerClasses ||
      variables.old.?spec.?type.orValue('') == 'LoadBalancer'
    messageExpression: >-
      'the load balancer class "' + variables.service.spec.?loadBalancerClass.orValue('') + '" is not allowed' + variables.remedy
    reason: Forbidden
  - expression: size(variables.otherServiceAnnotations) == 0
    messageExpression: "'the Service annotation ' + variables.otherServiceAnnotations[0] + ' is not allowed with this value' + variables.remedy"
    reason: Forbidden
  - expression: >-
      variables.setAnnotations.all(key, variables.service.metadata.annotations[key].startsWith(request.namespace + '.') ||
      !(key in ['metallb.io/allow-shared-ip', 'metallb.universe.tf/allow-shared-ip', 'lbipam.cilium.io/sharing-key', 'io.cilium/lb-ipam-sharing-key']))
    message: a sharing key must start with the namespace and a dot; put those in front
    reason: Forbidden
  - expression: >-
      variables.service.?spec.?loadBalancerIP.orValue('') in ['', string(variables.old.?spec.?loadBalancerIP.orValue(''))] ||
      isIP(variables.service.spec.loadBalancerIP) &&
      variables.allowedAddresses.exists(range, cidr(range).containsIP(variables.service.spec.loadBalancerIP))
    messageExpression: "'the address ' + variables.service.spec.loadBalancerIP + ' is not allowed' + variables.remedy"
    reason: Forbidden
  - expression: >-
      variables.slice.?addressType.orValue('IPv4') != 'FQDN' && variables.endpoints.all(endpoint, size(endpoint.addresses) == 1) &&
      variables.slice.?ports.orValue([]).all(port, port.?port.orValue(0) >= 30000 && port.port <= 32767)
    message: an endpoint is one IP address with node ports, from 30000 to 32767; use a node port of the shoot
    reason: Forbidden
  - expression: size(variables.endpoints) == 0 || variables.hasNetworksGrant || size(variables.otherEndpoints) == 0
    messageExpression: >-
      'the endpoint ' + variables.otherEndpoints[0].addresses[0] + " is outside the CloudProfile's podNetwork.cidr and networks; have the operator " +
      "correct those, and apply `gardener-kubevirt tenant sync`. A shoot's own network needs the grant `networks`"
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: gardener.NAMESPACE.limits}
spec: {policyName: gardener.NAMESPACE.limits, validationActions: [Deny]}
