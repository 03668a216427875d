apiVersion: core.gardener.cloud/v1beta1
kind: CloudProfile
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"core.gardener.cloud/v1beta1","kind":"CloudProfile","metadata":{"annotations":{},"name":"stored"},"spec":{"kubernetes":{"versions":[{"version":"1.35.2"},{"version":"1.34.4"},{"version":"1.34.3"}]},"machineImages":[{"name":"ubuntu","versions":[{"version":"24.4.1"},{"version":"24.4.0"}]}],"machineTypes":[{"cpu":"1","gpu":"0","memory":"1Gi","name":"small"},{"cpu":"4","gpu":"0","memory":"8Gi","name":"standard"},{"cpu":"2","gpu":"0","memory":"4Gi","name":"burstable"},{"cpu":"2","gpu":"0","memory":"4Gi","name":"capped"},{"cpu":"2","gpu":"0","memory":"4500Mi","name":"odd-memory"},{"cpu":"2","gpu":"0","memory":"4Gi","name":"with-disk","storage":{"class":"nvme","size":"30Gi","type":"built-in"}}],"providerConfig":{"apiVersion":"kubevirt.provider.extensions.gardener.cloud/v1alpha1","kind":"CloudProfileConfig","loadBalancers":{"annotations":{"example.com/pool":"teams"}},"machineImages":[{"name":"ubuntu","versions":[{"sourceURL":"https://images.example.com/24.4.1.img","version":"24.4.1"},{"sourceURL":"https://images.example.com/24.4.0.img","version":"24.4.0"}]}],"machineTypes":[{"limits":{"cpu":"4","memory":"8Gi"},"name":"burstable"},{"limits":{"cpu":"2"},"name":"capped"}],"networks":[{"addressing":{"gateway":"10.244.30.1","nameservers":["10.244.30.2"],"ranges":[{"end":"10.244.30.19","start":"10.244.30.10"}],"subnet":"10.244.30.0/24","type":"Static"},"claimNamespace":"ipam","definition":{"name":"storage","namespace":"infra"},"name":"prod"}]},"regions":[{"name":"north","zones":[{"name":"north-a"},{"name":"north-b"}]},{"name":"default","zones":[{"name":"default"}]}],"seedSelector":{"providerTypes":["*"]},"type":"kubevirt","volumeTypes":[{"class":"ceph-block","name":"standard"},{"class":"nvme","name":"fast"}]},"status":{}}
  creationTimestamp: "2027-01-02T06:32:14Z"
  labels:
    provider.extensions.gardener.cloud/kubevirt: "true"
  name: stored
  resourceVersion: "229"
  uid: 5636106e-c807-4cf2-accb-9eaef98707f6
spec:
  kubernetes:
    versions:
    - version: 1.35.2
    - version: 1.34.4
    - version: 1.34.3
  machineImages:
  - name: ubuntu
    updateStrategy: major
    versions:
    - architectures:
      - amd64
      cri:
      - name: containerd
      version: 24.4.1
    - architectures:
      - amd64
      cri:
      - name: containerd
      version: 24.4.0
  machineTypes:
  - architecture: amd64
    cpu: "1"
    gpu: "0"
    memory: 1Gi
    name: small
    usable: true
  - architecture: amd64
    cpu: "4"
    gpu: "0"
    memory: 8Gi
    name: standard
    usable: true
  - architecture: amd64
    cpu: "2"
    gpu: "0"
    memory: 4Gi
    name: burstable
    usable: true
  - architecture: amd64
    cpu: "2"
    gpu: "0"
    memory: 4Gi
    name: capped
    usable: true
  - architecture: amd64
    cpu: "2"
    gpu: "0"
    memory: 4500Mi
    name: odd-memory
    usable: true
  - architecture: amd64
    cpu: "2"
    gpu: "0"
    memory: 4Gi
    name: with-disk
    storage:
      class: nvme
      size: 30Gi
      type: built-in
    usable: true
  providerConfig:
    apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
    kind: CloudProfileConfig
    loadBalancers:
      annotations:
        example.com/pool: teams
    machineImages:
    - name: ubuntu
      versions:
      - sourceURL: https://images.example.com/24.4.1.img
        version: 24.4.1
      - sourceURL: https://images.example.com/24.4.0.img
        version: 24.4.0
    machineTypes:
    - limits:
        cpu: "4"
        memory: 8Gi
      name: burstable
    - limits:
        cpu: "2"
      name: capped
    networks:
    - addressing:
        gateway: 10.244.30.1
        nameservers:
        - 10.244.30.2
        ranges:
        - end: 10.244.30.19
          start: 10.244.30.10
        subnet: 10.244.30.0/24
        type: Static
      claimNamespace: ipam
      definition:
        name: storage
        namespace: infra
      name: prod
  regions:
  - name: north
    zones:
    - name: north-a
    - name: north-b
  - name: default
    zones:
    - name: default
  seedSelector:
    providerTypes:
    - '*'
  type: kubevirt
  volumeTypes:
  - class: ceph-block
    name: standard
    usable: true
  - class: nvme
    name: fast
    usable: true
status: {}
---
apiVersion: core.gardener.cloud/v1beta1
kind: Shoot
metadata:
  annotations:
    gardener.cloud/created-by: admin
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"core.gardener.cloud/v1beta1","kind":"Shoot","metadata":{"annotations":{},"name":"stored","namespace":"garden-dev"},"spec":{"cloudProfile":{"kind":"CloudProfile","name":"stored"},"credentialsBindingName":"stored","kubernetes":{"version":"1.34.3"},"networking":{"nodes":"10.244.0.0/16","pods":"100.96.0.0/11","services":"100.64.0.0/13","type":"calico"},"provider":{"infrastructureConfig":{"apiVersion":"kubevirt.provider.extensions.gardener.cloud/v1alpha1","kind":"InfrastructureConfig","networks":{"profileNetworks":[{"default":true,"name":"prod"}]}},"type":"kubevirt","workers":[{"machine":{"image":{"name":"ubuntu","version":"24.4.0"},"type":"standard"},"maximum":2,"minimum":2,"name":"main","providerConfig":{"apiVersion":"kubevirt.provider.extensions.gardener.cloud/v1alpha1","hostMaintenance":"Migrate","kind":"WorkerConfig"},"volume":{"size":"40Gi","type":"standard"},"zones":["north-a"]}]},"region":"north"},"status":{"gardener":{"id":"","name":"","version":""},"hibernated":false,"technicalID":"","uid":""}}
    shoot.gardener.cloud/tasks: deployDNSRecordInternal,deployDNSRecordExternal,deployDNSRecordIngress,deployInfrastructure
  creationTimestamp: "2027-01-02T06:32:16Z"
  finalizers:
  - landscape.example.com/gardenlet
  generation: 1
  labels:
    networking.extensions.gardener.cloud/calico: "true"
    operatingsystemconfig.extensions.gardener.cloud/ubuntu: "true"
    provider.extensions.gardener.cloud/kubevirt: "true"
  name: stored
  namespace: garden-dev
  resourceVersion: "241"
  uid: 26f62399-af8d-45f7-9636-880cebf40f38
spec:
  cloudProfile:
    kind: CloudProfile
    name: stored
  credentialsBindingName: stored
  kubernetes:
    kubeAPIServer:
      defaultNotReadyTolerationSeconds: 300
      defaultUnreachableTolerationSeconds: 300
      encryptionConfig:
        provider:
          type: aescbc
      eventTTL: 1h0m0s
      logging:
        verbosity: 2
      requests:
        maxMutatingInflight: 200
        maxNonMutatingInflight: 400
    kubeControllerManager:
      nodeCIDRMaskSize: 24
      nodeMonitorGracePeriod: 40s
    kubeProxy:
      enabled: true
      mode: IPTables
    kubeScheduler:
      profile: balanced
    kubelet:
      failSwapOn: true
      imageGCHighThresholdPercent: 50
      imageGCLowThresholdPercent: 40
      imageMaximumGCAge: 0s
      imageMinimumGCAge: 2m0s
      kubeReserved:
        cpu: 80m
        memory: 1Gi
        pid: 20k
      serializeImagePulls: true
    version: 1.34.3
    verticalPodAutoscaler:
      cpuHistogramDecayHalfLife: 24h0m0s
      enabled: true
      evictAfterOOMThreshold: 10m0s
      evictionRateBurst: 1
      evictionRateLimit: -1
      evictionTolerance: 0.5
      memoryAggregationInterval: 24h0m0s
      memoryAggregationIntervalCount: 8
      memoryHistogramDecayHalfLife: 24h0m0s
      recommendationLowerBoundCPUPercentile: 0.5
      recommendationLowerBoundMemoryPercentile: 0.5
      recommendationMarginFraction: 0.15
      recommendationUpperBoundCPUPercentile: 0.95
      recommendationUpperBoundMemoryPercentile: 0.95
      recommenderInterval: 1m0s
      recommenderUpdateWorkerCount: 10
      targetCPUPercentile: 0.9
      targetMemoryPercentile: 0.9
      updaterInterval: 1m0s
  maintenance:
    autoRotation:
      credentials:
        etcdEncryptionKey:
          rotationPeriod: 672h0m0s
    autoUpdate:
      kubernetesVersion: true
      machineImageVersion: true
    timeWindow:
      begin: 200000+0000
      end: 210000+0000
  networking:
    ipFamilies:
    - IPv4
    nodes: 10.244.0.0/16
    pods: 100.96.0.0/11
    services: 100.64.0.0/13
    type: calico
  provider:
    infrastructureConfig:
      apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
      kind: InfrastructureConfig
      networks:
        profileNetworks:
        - default: true
          name: prod
    type: kubevirt
    workers:
    - cri:
        name: containerd
      machine:
        architecture: amd64
        image:
          name: ubuntu
          version: 24.4.0
        type: standard
      maxSurge: 1
      maxUnavailable: 0
      maximum: 2
      minimum: 2
      name: main
      providerConfig:
        apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
        hostMaintenance: Migrate
        kind: WorkerConfig
      systemComponents:
        allow: true
      updateStrategy: AutoRollingUpdate
      volume:
        size: 40Gi
        type: standard
      zones:
      - north-a
    workersSettings:
      sshAccess:
        enabled: true
  purpose: evaluation
  region: north
  schedulerName: default-scheduler
  systemComponents:
    coreDNS:
      autoscaling:
        mode: horizontal
status:
  gardener:
    id: ""
    name: ""
    version: ""
  hibernated: false
  lastOperation:
    description: The shoot is reconciled
    lastUpdateTime: "2027-01-02T06:32:29Z"
    progress: 0
    state: Succeeded
    type: Create
  observedGeneration: 1
  technicalID: shoot--dev--stored
  uid: 26f62399-af8d-45f7-9636-880cebf40f38
---
apiVersion: extensions.gardener.cloud/v1alpha1
kind: Infrastructure
metadata:
  annotations:
    gardener.cloud/timestamp: "2027-01-02T06:32:20.871707655Z"
  creationTimestamp: "2027-01-02T06:32:20Z"
  finalizers:
  - extensions.gardener.cloud/infrastructure
  generation: 1
  name: stored
  namespace: shoot--dev--stored
  resourceVersion: "338"
  uid: 80288376-cba3-4443-9085-f370cdfdd52d
spec:
  providerConfig:
    apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
    kind: InfrastructureConfig
    networks:
      profileNetworks:
      - default: true
        name: prod
  region: north
  secretRef:
    name: cloudprovider
    namespace: shoot--dev--stored
  type: kubevirt
status:
  lastOperation:
    description: Successfully reconciled infrastructure
    lastUpdateTime: "2027-01-02T06:32:21Z"
    progress: 100
    state: Succeeded
    type: Create
  networking:
    nodes:
    - 10.244.0.0/16
    pods:
    - 100.96.0.0/11
    services:
    - 100.64.0.0/13
  observedGeneration: 1
  providerStatus:
    apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
    claimNamespaces:
    - ipam
    kind: InfrastructureStatus
    location:
      namespace: stored
      namespaceUID: db066fda-bbe1-4198-bf5c-b35128a23129
      server: https://127.0.0.1:34603
    networks:
    - addressesMove: true
      addressing:
        gateway: 10.244.30.1
        nameservers:
        - 10.244.30.2
        ranges:
        - end: 10.244.30.19
          start: 10.244.30.10
        subnet: 10.244.30.0/24
        type: Static
      claimNamespace: ipam
      default: true
      name: infra/storage
      profileNetwork: prod
  state:
    apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
    claimNamespaces:
    - ipam
    kind: InfrastructureStatus
    location:
      namespace: stored
      namespaceUID: db066fda-bbe1-4198-bf5c-b35128a23129
      server: https://127.0.0.1:34603
    networks:
    - addressesMove: true
      addressing:
        gateway: 10.244.30.1
        nameservers:
        - 10.244.30.2
        ranges:
        - end: 10.244.30.19
          start: 10.244.30.10
        subnet: 10.244.30.0/24
        type: Static
      claimNamespace: ipam
      default: true
      name: infra/storage
      profileNetwork: prod
---
apiVersion: extensions.gardener.cloud/v1alpha1
kind: Worker
metadata:
  annotations:
    gardener.cloud/timestamp: "2027-01-02T06:32:22.756200438Z"
  creationTimestamp: "2027-01-02T06:32:22Z"
  finalizers:
  - extensions.gardener.cloud/worker
  generation: 1
  name: stored
  namespace: shoot--dev--stored
  resourceVersion: "481"
  uid: 88a4c01c-10a6-40f6-a3c4-3893d6a6a1f1
spec:
  infrastructureProviderStatus:
    apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
    claimNamespaces:
    - ipam
    kind: InfrastructureStatus
    location:
      namespace: stored
      namespaceUID: db066fda-bbe1-4198-bf5c-b35128a23129
      server: https://127.0.0.1:34603
    networks:
    - addressesMove: true
      addressing:
        gateway: 10.244.30.1
        nameservers:
        - 10.244.30.2
        ranges:
        - end: 10.244.30.19
          start: 10.244.30.10
        subnet: 10.244.30.0/24
        type: Static
      claimNamespace: ipam
      default: true
      name: infra/storage
      profileNetwork: prod
  pools:
  - architecture: amd64
    kubeletConfig:
      failSwapOn: true
      imageGCHighThresholdPercent: 50
      imageGCLowThresholdPercent: 40
      imageMaximumGCAge: 0s
      imageMinimumGCAge: 2m0s
      kubeReserved:
        cpu: 80m
        memory: 1Gi
        pid: 20k
      serializeImagePulls: true
    kubernetesVersion: 1.34.3
    labels:
      kubernetes.io/arch: amd64
      networking.gardener.cloud/node-local-dns-enabled: "false"
      node.kubernetes.io/role: node
      worker.garden.sapcloud.io/group: main
      worker.gardener.cloud/cri-name: containerd
      worker.gardener.cloud/gardener-node-agent-secret-name: gardener-node-agent-main-5f054464010f1d46
      worker.gardener.cloud/pool: main
      worker.gardener.cloud/system-components: "true"
    machineImage:
      name: ubuntu
      version: 24.4.0
    machineType: standard
    maxSurge: 1
    maxUnavailable: 0
    maximum: 2
    minimum: 2
    name: main
    nodeAgentSecretName: gardener-node-agent-main-5f054464010f1d46
    nodeTemplate:
      capacity:
        cpu: "4"
        gpu: "0"
        memory: 8Gi
    providerConfig:
      apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
      hostMaintenance: Migrate
      kind: WorkerConfig
    updateStrategy: AutoRollingUpdate
    userDataSecretRef:
      key: cloud_config
      name: user-data-main
    volume:
      size: 40Gi
      type: standard
    zones:
    - north-a
  region: north
  secretRef:
    name: cloudprovider
    namespace: shoot--dev--stored
  type: kubevirt
status:
  conditions:
  - lastTransitionTime: "2027-01-02T06:32:24Z"
    lastUpdateTime: "2027-01-02T06:32:24Z"
    message: 'machine deployment "shoot--dev--stored-main-z1" in namespace "shoot--dev--stored"
      is unhealthy: observed generation outdated (0/1).'
    reason: HealthCheckUnsuccessful
    status: "False"
    type: EveryNodeReady
  lastOperation:
    description: Successfully reconciled Worker
    lastUpdateTime: "2027-01-02T06:32:29Z"
    progress: 100
    state: Succeeded
    type: Create
  machineDeployments:
  - maximum: 2
    minimum: 2
    name: shoot--dev--stored-main-z1
  machineDeploymentsLastUpdateTime: "2027-01-02T06:32:24Z"
  observedGeneration: 1
  providerStatus:
    apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
    kind: WorkerStatus
    machineImages:
    - capabilities:
        architecture:
        - amd64
      name: ubuntu
      sourceUrl: https://images.example.com/24.4.0.img
      version: 24.4.0
---
apiVersion: machine.sapcloud.io/v1alpha1
credentialsSecretRef:
  name: cloudprovider
  namespace: shoot--dev--stored
kind: MachineClass
metadata:
  creationTimestamp: "2027-01-02T06:32:23Z"
  finalizers:
  - machine.sapcloud.io/machine-controller-manager
  generation: 1
  name: shoot--dev--stored-main-z1-3f0c9
  namespace: shoot--dev--stored
  resourceVersion: "449"
  uid: d934ba11-a4ec-4126-b649-b423b1c9ac7c
nodeTemplate:
  architecture: amd64
  capacity:
    cpu: "4"
    ephemeral-storage: 40Gi
    gpu: "0"
    memory: 8Gi
  instanceType: standard
  region: north
  zone: north-a
provider: kubevirt
providerSpec:
  apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
  cachedImage:
    apiVersion: cdi.kubevirt.io/v1beta1
    kind: DataVolume
    metadata:
      annotations:
        cdi.kubevirt.io/storage.bind.immediate.requested: "true"
        cdi.kubevirt.io/storage.deleteAfterCompletion: "false"
      labels:
        kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
        kubevirt.provider.extensions.gardener.cloud/image: "true"
        kubevirt.provider.extensions.gardener.cloud/shoot-uid: 26f62399-af8d-45f7-9636-880cebf40f38
      name: shoot--dev--stored-image-883c021a97
      namespace: stored
    spec:
      source:
        http:
          url: https://images.example.com/24.4.0.img
      storage:
        resources:
          requests:
            storage: 40Gi
        storageClassName: ceph-block
    status: {}
  claimNamespaces:
  - ipam
  hostMaintenance: Auto
  ipFamilies:
  - IPv4
  kind: MachineProviderSpec
  location:
    namespace: stored
    namespaceUID: db066fda-bbe1-4198-bf5c-b35128a23129
    server: https://127.0.0.1:34603
  networks:
  - addressesMove: true
    addressing:
      gateway: 10.244.30.1
      nameservers:
      - 10.244.30.2
      ranges:
      - end: 10.244.30.19
        start: 10.244.30.10
      subnet: 10.244.30.0/24
      type: Static
    claimNamespace: ipam
    default: true
    name: infra/storage
    profileNetwork: prod
  owner:
    shootUID: 26f62399-af8d-45f7-9636-880cebf40f38
    technicalID: shoot--dev--stored
  pool: main
  project: dev
  vm:
    dataVolumeTemplates:
    - metadata:
        name: root-disk
      spec:
        source:
          pvc:
            name: shoot--dev--stored-image-883c021a97
            namespace: stored
        storage:
          resources:
            requests:
              storage: 40Gi
          storageClassName: ceph-block
    runStrategy: Always
    template:
      metadata:
        annotations:
          kubevirt.provider.extensions.gardener.cloud/addresses-move: "true"
        labels:
          cluster.x-k8s.io/cluster-name: 26f62399-af8d-45f7-9636-880cebf40f38
          cluster.x-k8s.io/role: worker
          kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
          kubevirt.provider.extensions.gardener.cloud/pool: main
          kubevirt.provider.extensions.gardener.cloud/shoot-uid: 26f62399-af8d-45f7-9636-880cebf40f38
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
              - matchExpressions:
                - key: topology.kubernetes.io/region
                  operator: In
                  values:
                  - north
                - key: topology.kubernetes.io/zone
                  operator: In
                  values:
                  - north-a
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
                    kubevirt.provider.extensions.gardener.cloud/pool: main
                    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 26f62399-af8d-45f7-9636-880cebf40f38
                topologyKey: kubernetes.io/hostname
              weight: 100
        architecture: amd64
        dnsPolicy: Default
        domain:
          cpu:
            cores: 4
            maxSockets: 1
            sockets: 1
            threads: 1
          devices:
            disks:
            - bootOrder: 1
              disk:
                bus: virtio
              name: root-disk
          memory:
            guest: 8Gi
          resources:
            requests:
              cpu: "4"
              memory: 8Gi
        evictionStrategy: External
        volumes:
        - dataVolume:
            name: root-disk
          name: root-disk
secretRef:
  name: shoot--dev--stored-main-z1-3f0c9
  namespace: shoot--dev--stored
---
apiVersion: v1
kind: Service
metadata:
  creationTimestamp: "2027-01-02T06:32:30Z"
  finalizers:
  - service.kubernetes.io/load-balancer-cleanup
  name: web
  namespace: default
  resourceVersion: "289"
  uid: c8457029-c9cd-4d72-9465-b7f002328260
spec:
  allocateLoadBalancerNodePorts: true
  clusterIP: 10.0.0.133
  clusterIPs:
  - 10.0.0.133
  externalTrafficPolicy: Cluster
  internalTrafficPolicy: Cluster
  ipFamilies:
  - IPv4
  ipFamilyPolicy: SingleStack
  loadBalancerSourceRanges:
  - 198.51.100.0/24
  ports:
  - name: http
    nodePort: 30334
    port: 80
    protocol: TCP
    targetPort: 80
  selector:
    app: web
  sessionAffinity: None
  type: LoadBalancer
status:
  conditions:
  - lastTransitionTime: "2027-01-02T06:32:30Z"
    message: The load balancer is ready.
    reason: LoadBalancerReady
    status: "True"
    type: kubevirt.provider.extensions.gardener.cloud/LoadBalancerReady
  loadBalancer:
    ingress:
    - ip: 192.0.2.3
      ipMode: VIP
---
apiVersion: kubevirt.io/v1
kind: VirtualMachine
metadata:
  annotations:
    kubevirt.provider.extensions.gardener.cloud/addresses-move: "true"
  creationTimestamp: "2027-01-02T06:32:24Z"
  finalizers:
  - kubevirt.io/virtualMachineControllerFinalize
  generation: 1
  labels:
    address.kubevirt.provider.extensions.gardener.cloud/10-244-30-10: "true"
    cluster.x-k8s.io/cluster-name: 26f62399-af8d-45f7-9636-880cebf40f38
    cluster.x-k8s.io/role: worker
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
    kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-6974d-7lxtj
    kubevirt.provider.extensions.gardener.cloud/pool: main
    kubevirt.provider.extensions.gardener.cloud/project: dev
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 26f62399-af8d-45f7-9636-880cebf40f38
  name: shoot--dev--stored-main-z1-6974d-7lxtj
  namespace: stored
  resourceVersion: "425"
  uid: cb269bab-591a-4432-9240-913f14542ba5
spec:
  dataVolumeTemplates:
  - metadata:
      labels:
        cluster.x-k8s.io/cluster-name: 26f62399-af8d-45f7-9636-880cebf40f38
        cluster.x-k8s.io/role: worker
        kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
        kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-6974d-7lxtj
        kubevirt.provider.extensions.gardener.cloud/pool: main
        kubevirt.provider.extensions.gardener.cloud/shoot-uid: 26f62399-af8d-45f7-9636-880cebf40f38
      name: shoot--dev--stored-main-z1-6974d-7lxtj-root-disk
    spec:
      source:
        pvc:
          name: shoot--dev--stored-image-883c021a97
          namespace: stored
      storage:
        resources:
          requests:
            storage: 40Gi
        storageClassName: ceph-block
  runStrategy: Always
  template:
    metadata:
      annotations:
        kubevirt.provider.extensions.gardener.cloud/addresses-move: "true"
      labels:
        cluster.x-k8s.io/cluster-name: 26f62399-af8d-45f7-9636-880cebf40f38
        cluster.x-k8s.io/role: worker
        kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
        kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-6974d-7lxtj
        kubevirt.provider.extensions.gardener.cloud/pool: main
        kubevirt.provider.extensions.gardener.cloud/project: dev
        kubevirt.provider.extensions.gardener.cloud/shoot-uid: 26f62399-af8d-45f7-9636-880cebf40f38
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: topology.kubernetes.io/region
                operator: In
                values:
                - north
              - key: topology.kubernetes.io/zone
                operator: In
                values:
                - north-a
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
                  kubevirt.provider.extensions.gardener.cloud/pool: main
                  kubevirt.provider.extensions.gardener.cloud/shoot-uid: 26f62399-af8d-45f7-9636-880cebf40f38
              topologyKey: kubernetes.io/hostname
            weight: 100
      architecture: amd64
      dnsPolicy: Default
      domain:
        cpu:
          cores: 4
          maxSockets: 1
          sockets: 1
          threads: 1
        devices:
          disks:
          - bootOrder: 1
            disk:
              bus: virtio
            name: root-disk
          - disk:
              bus: virtio
            name: cloud-init
          interfaces:
          - bridge: {}
            macAddress: 02:51:d8:36:20:5c
            name: default
        firmware:
          uuid: 3741c7c8-1959-5019-9e35-b80ab44e5344
        memory:
          guest: 8Gi
        resources:
          requests:
            cpu: "4"
            memory: 8Gi
      evictionStrategy: External
      hostname: shoot--dev--stored-main-z1-6974d-7lxtj
      networks:
      - multus:
          networkName: infra/storage
        name: default
      volumes:
      - dataVolume:
          name: shoot--dev--stored-main-z1-6974d-7lxtj-root-disk
        name: root-disk
      - cloudInitNoCloud:
          networkDataSecretRef:
            name: shoot--dev--stored-main-z1-6974d-7lxtj-cloud-init
          secretRef:
            name: shoot--dev--stored-main-z1-6974d-7lxtj-cloud-init
        name: cloud-init
status:
  conditions:
  - lastProbeTime: null
    lastTransitionTime: null
    status: "True"
    type: DataVolumesReady
  - lastProbeTime: null
    lastTransitionTime: null
    status: "True"
    type: Ready
  - lastProbeTime: null
    lastTransitionTime: null
    status: "True"
    type: LiveMigratable
  created: true
  printableStatus: Running
  ready: true
---
apiVersion: kubevirt.io/v1
kind: VirtualMachine
metadata:
  annotations:
    kubevirt.provider.extensions.gardener.cloud/addresses-move: "true"
  creationTimestamp: "2027-01-02T06:32:24Z"
  finalizers:
  - kubevirt.io/virtualMachineControllerFinalize
  generation: 1
  labels:
    address.kubevirt.provider.extensions.gardener.cloud/10-244-30-11: "true"
    cluster.x-k8s.io/cluster-name: 26f62399-af8d-45f7-9636-880cebf40f38
    cluster.x-k8s.io/role: worker
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
    kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-6974d-9qfvz
    kubevirt.provider.extensions.gardener.cloud/pool: main
    kubevirt.provider.extensions.gardener.cloud/project: dev
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 26f62399-af8d-45f7-9636-880cebf40f38
  name: shoot--dev--stored-main-z1-6974d-9qfvz
  namespace: stored
  resourceVersion: "426"
  uid: 6ed81ca6-d694-44a4-b40d-02ededced881
spec:
  dataVolumeTemplates:
  - metadata:
      labels:
        cluster.x-k8s.io/cluster-name: 26f62399-af8d-45f7-9636-880cebf40f38
        cluster.x-k8s.io/role: worker
        kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
        kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-6974d-9qfvz
        kubevirt.provider.extensions.gardener.cloud/pool: main
        kubevirt.provider.extensions.gardener.cloud/shoot-uid: 26f62399-af8d-45f7-9636-880cebf40f38
      name: shoot--dev--stored-main-z1-6974d-9qfvz-root-disk
    spec:
      source:
        pvc:
          name: shoot--dev--stored-image-883c021a97
          namespace: stored
      storage:
        resources:
          requests:
            storage: 40Gi
        storageClassName: ceph-block
  runStrategy: Always
  template:
    metadata:
      annotations:
        kubevirt.provider.extensions.gardener.cloud/addresses-move: "true"
      labels:
        cluster.x-k8s.io/cluster-name: 26f62399-af8d-45f7-9636-880cebf40f38
        cluster.x-k8s.io/role: worker
        kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
        kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-6974d-9qfvz
        kubevirt.provider.extensions.gardener.cloud/pool: main
        kubevirt.provider.extensions.gardener.cloud/project: dev
        kubevirt.provider.extensions.gardener.cloud/shoot-uid: 26f62399-af8d-45f7-9636-880cebf40f38
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: topology.kubernetes.io/region
                operator: In
                values:
                - north
              - key: topology.kubernetes.io/zone
                operator: In
                values:
                - north-a
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
                  kubevirt.provider.extensions.gardener.cloud/pool: main
                  kubevirt.provider.extensions.gardener.cloud/shoot-uid: 26f62399-af8d-45f7-9636-880cebf40f38
              topologyKey: kubernetes.io/hostname
            weight: 100
      architecture: amd64
      dnsPolicy: Default
      domain:
        cpu:
          cores: 4
          maxSockets: 1
          sockets: 1
          threads: 1
        devices:
          disks:
          - bootOrder: 1
            disk:
              bus: virtio
            name: root-disk
          - disk:
              bus: virtio
            name: cloud-init
          interfaces:
          - bridge: {}
            macAddress: 02:68:4c:dd:b9:4b
            name: default
        firmware:
          uuid: 49e089c4-d527-5009-aebe-b1d8f9eb66c8
        memory:
          guest: 8Gi
        resources:
          requests:
            cpu: "4"
            memory: 8Gi
      evictionStrategy: External
      hostname: shoot--dev--stored-main-z1-6974d-9qfvz
      networks:
      - multus:
          networkName: infra/storage
        name: default
      volumes:
      - dataVolume:
          name: shoot--dev--stored-main-z1-6974d-9qfvz-root-disk
        name: root-disk
      - cloudInitNoCloud:
          networkDataSecretRef:
            name: shoot--dev--stored-main-z1-6974d-9qfvz-cloud-init
          secretRef:
            name: shoot--dev--stored-main-z1-6974d-9qfvz-cloud-init
        name: cloud-init
status:
  conditions:
  - lastProbeTime: null
    lastTransitionTime: null
    status: "True"
    type: DataVolumesReady
  - lastProbeTime: null
    lastTransitionTime: null
    status: "True"
    type: Ready
  - lastProbeTime: null
    lastTransitionTime: null
    status: "True"
    type: LiveMigratable
  created: true
  printableStatus: Running
  ready: true
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  annotations:
    kubevirt.provider.extensions.gardener.cloud/address: 10.244.30.10
    kubevirt.provider.extensions.gardener.cloud/network: infra/storage
  creationTimestamp: "2027-01-02T06:32:24Z"
  labels:
    cluster.x-k8s.io/cluster-name: 26f62399-af8d-45f7-9636-880cebf40f38
    cluster.x-k8s.io/role: worker
    kubevirt.provider.extensions.gardener.cloud/address: "true"
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
    kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-6974d-7lxtj
    kubevirt.provider.extensions.gardener.cloud/pool: main
    kubevirt.provider.extensions.gardener.cloud/provider-namespace: stored
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 26f62399-af8d-45f7-9636-880cebf40f38
  name: address-10-244-30-10
  namespace: ipam
  resourceVersion: "361"
  uid: 71ff5a60-7d3e-4622-8748-1cf1e09dc087
spec:
  holderIdentity: shoot--dev--stored-main-z1-6974d-7lxtj
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  annotations:
    kubevirt.provider.extensions.gardener.cloud/address: 10.244.30.11
    kubevirt.provider.extensions.gardener.cloud/network: infra/storage
  creationTimestamp: "2027-01-02T06:32:24Z"
  labels:
    cluster.x-k8s.io/cluster-name: 26f62399-af8d-45f7-9636-880cebf40f38
    cluster.x-k8s.io/role: worker
    kubevirt.provider.extensions.gardener.cloud/address: "true"
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
    kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-6974d-9qfvz
    kubevirt.provider.extensions.gardener.cloud/pool: main
    kubevirt.provider.extensions.gardener.cloud/provider-namespace: stored
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 26f62399-af8d-45f7-9636-880cebf40f38
  name: address-10-244-30-11
  namespace: ipam
  resourceVersion: "362"
  uid: 56180f86-2579-42f7-9e12-8bd51f3c2332
spec:
  holderIdentity: shoot--dev--stored-main-z1-6974d-9qfvz
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  annotations:
    kubevirt.provider.extensions.gardener.cloud/movable-networks: infra/storage
  creationTimestamp: "2027-01-02T06:32:23Z"
  labels:
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
    kubevirt.provider.extensions.gardener.cloud/migrating-pool: main
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 26f62399-af8d-45f7-9636-880cebf40f38
  name: shoot--dev--stored-main-migrates-2ee13ab6d4
  namespace: stored
  resourceVersion: "359"
  uid: 5604f188-1362-4507-aea0-9ffe58b72a25
spec: {}
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    example.com/pool: teams
    kubevirt.provider.extensions.gardener.cloud/managed-annotations: example.com/pool
  creationTimestamp: "2027-01-02T06:32:30Z"
  labels:
    cluster.x-k8s.io/cluster-name: 26f62399-af8d-45f7-9636-880cebf40f38
    cluster.x-k8s.io/tenant-service-name: web
    cluster.x-k8s.io/tenant-service-namespace: default
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 26f62399-af8d-45f7-9636-880cebf40f38
  name: ac8457029c9cd4d729465b7f00232826
  namespace: stored
  resourceVersion: "430"
  uid: fa722c96-bdde-4a8d-a21c-84fb9f73eae5
spec:
  allocateLoadBalancerNodePorts: true
  clusterIP: 10.0.0.146
  clusterIPs:
  - 10.0.0.146
  externalTrafficPolicy: Cluster
  internalTrafficPolicy: Cluster
  ipFamilies:
  - IPv4
  ipFamilyPolicy: SingleStack
  loadBalancerSourceRanges:
  - 198.51.100.0/24
  ports:
  - name: http
    nodePort: 30369
    port: 80
    protocol: TCP
    targetPort: 30334
  sessionAffinity: None
  type: LoadBalancer
status:
  loadBalancer:
    ingress:
    - ip: 192.0.2.3
      ipMode: VIP
---
addressType: IPv4
apiVersion: discovery.k8s.io/v1
endpoints:
- addresses:
  - 10.244.30.10
  conditions:
    ready: true
    serving: true
  nodeName: north-a-1
- addresses:
  - 10.244.30.11
  conditions:
    ready: true
    serving: true
  nodeName: north-a-2
kind: EndpointSlice
metadata:
  creationTimestamp: "2027-01-02T06:32:30Z"
  generation: 1
  labels:
    endpointslice.kubernetes.io/managed-by: provider-kubevirt
    kubernetes.io/service-name: ac8457029c9cd4d729465b7f00232826
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 26f62399-af8d-45f7-9636-880cebf40f38
  name: ac8457029c9cd4d729465b7f00232826-ipv4-0
  namespace: stored
  ownerReferences:
  - apiVersion: v1
    kind: Service
    name: ac8457029c9cd4d729465b7f00232826
    uid: fa722c96-bdde-4a8d-a21c-84fb9f73eae5
  resourceVersion: "431"
  uid: b45bdc91-b6b3-4eac-bc47-5db1b537c60a
ports:
- name: http
  port: 30334
  protocol: TCP
