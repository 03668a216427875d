apiVersion: core.gardener.cloud/v1beta1
kind: CloudProfile
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"core.gardener.cloud/v1beta1","kind":"CloudProfile","metadata":{"annotations":{},"name":"stored"},"spec":{"kubernetes":{"versions":[{"version":"1.35.2"},{"version":"1.34.4"},{"version":"1.34.3"}]},"machineImages":[{"name":"ubuntu","versions":[{"version":"24.4.1"},{"version":"24.4.0"}]}],"machineTypes":[{"cpu":"1","gpu":"0","memory":"1Gi","name":"small"},{"cpu":"4","gpu":"0","memory":"8Gi","name":"standard"},{"cpu":"2","gpu":"0","memory":"4Gi","name":"burstable"},{"cpu":"2","gpu":"0","memory":"4Gi","name":"capped"},{"cpu":"2","gpu":"0","memory":"4500Mi","name":"odd-memory"},{"cpu":"2","gpu":"0","memory":"4Gi","name":"with-disk","storage":{"class":"nvme","size":"30Gi","type":"built-in"}}],"providerConfig":{"apiVersion":"kubevirt.provider.extensions.gardener.cloud/v1alpha1","kind":"CloudProfileConfig","loadBalancers":{"annotations":{"example.com/pool":"teams"}},"machineImages":[{"name":"ubuntu","versions":[{"sourceURL":"https://images.example.com/24.4.1.img","version":"24.4.1"},{"sourceURL":"https://images.example.com/24.4.0.img","version":"24.4.0"}]}],"machineTypes":[{"limits":{"cpu":"4","memory":"8Gi"},"name":"burstable"},{"limits":{"cpu":"2"},"name":"capped"}],"networks":[{"addressing":{"gateway":"10.244.30.1","nameservers":["10.244.30.2"],"ranges":[{"end":"10.244.30.19","start":"10.244.30.10"}],"subnet":"10.244.30.0/24","type":"Static"},"claimNamespace":"ipam","definition":{"name":"storage","namespace":"infra"},"name":"prod"}]},"regions":[{"name":"north","zones":[{"name":"north-a"},{"name":"north-b"}]},{"name":"default","zones":[{"name":"default"}]}],"type":"kubevirt","volumeTypes":[{"class":"ceph-block","name":"standard"},{"class":"nvme","name":"fast"}]},"status":{}}
  creationTimestamp: "2026-12-29T17:38:57Z"
  labels:
    provider.extensions.gardener.cloud/kubevirt: "true"
  name: stored
  resourceVersion: "229"
  uid: cf618811-fbad-42d5-b9b0-884f8d9522ef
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
    shoot.gardener.cloud/tasks: deployInfrastructure,deployDNSRecordInternal,deployDNSRecordExternal,deployDNSRecordIngress
  creationTimestamp: "2026-12-29T17:38:57Z"
  finalizers:
  - landscape.example.com/gardenlet
  generation: 1
  labels:
    networking.extensions.gardener.cloud/calico: "true"
    operatingsystemconfig.extensions.gardener.cloud/ubuntu: "true"
    provider.extensions.gardener.cloud/kubevirt: "true"
  name: stored
  namespace: garden-dev
  resourceVersion: "239"
  uid: 623d8003-900d-4898-9bb2-e25ef30925fa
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
      begin: 130000+0000
      end: 140000+0000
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
    lastUpdateTime: "2026-12-29T17:39:09Z"
    progress: 0
    state: Succeeded
    type: Create
  observedGeneration: 1
  technicalID: shoot--dev--stored
  uid: 623d8003-900d-4898-9bb2-e25ef30925fa
---
apiVersion: extensions.gardener.cloud/v1alpha1
kind: Infrastructure
metadata:
  annotations:
    gardener.cloud/timestamp: "2026-12-29T17:39:01.196066463Z"
  creationTimestamp: "2026-12-29T17:39:01Z"
  finalizers:
  - extensions.gardener.cloud/infrastructure
  generation: 1
  name: stored
  namespace: shoot--dev--stored
  resourceVersion: "335"
  uid: a2c82723-9eeb-4f0f-909e-1b7be18bfae6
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
    lastUpdateTime: "2026-12-29T17:39:01Z"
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
      namespaceUID: a6ee82ab-c999-4f58-ac7e-4eedeea0d2c3
      server: https://127.0.0.1:42805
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
      namespaceUID: a6ee82ab-c999-4f58-ac7e-4eedeea0d2c3
      server: https://127.0.0.1:42805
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
    gardener.cloud/timestamp: "2026-12-29T17:39:02.62960101Z"
  creationTimestamp: "2026-12-29T17:39:02Z"
  finalizers:
  - extensions.gardener.cloud/worker
  generation: 1
  name: stored
  namespace: shoot--dev--stored
  resourceVersion: "476"
  uid: d08ea3d1-0761-4a6a-9de5-6f840c07fa8d
spec:
  infrastructureProviderStatus:
    apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
    claimNamespaces:
    - ipam
    kind: InfrastructureStatus
    location:
      namespace: stored
      namespaceUID: a6ee82ab-c999-4f58-ac7e-4eedeea0d2c3
      server: https://127.0.0.1:42805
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
  - lastTransitionTime: "2026-12-29T17:39:03Z"
    lastUpdateTime: "2026-12-29T17:39:03Z"
    message: 'machine deployment "shoot--dev--stored-main-z1" in namespace "shoot--dev--stored"
      is unhealthy: observed generation outdated (0/1).'
    reason: HealthCheckUnsuccessful
    status: "False"
    type: EveryNodeReady
  lastOperation:
    description: Successfully reconciled Worker
    lastUpdateTime: "2026-12-29T17:39:08Z"
    progress: 100
    state: Succeeded
    type: Create
  machineDeployments:
  - maximum: 2
    minimum: 2
    name: shoot--dev--stored-main-z1
  machineDeploymentsLastUpdateTime: "2026-12-29T17:39:03Z"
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
  creationTimestamp: "2026-12-29T17:39:03Z"
  finalizers:
  - machine.sapcloud.io/machine-controller-manager
  generation: 1
  name: shoot--dev--stored-main-z1-3f0c9
  namespace: shoot--dev--stored
  resourceVersion: "449"
  uid: 11cbc1c9-a1d9-4496-81f7-f60d088e2700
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
        kubevirt.provider.extensions.gardener.cloud/shoot-uid: 623d8003-900d-4898-9bb2-e25ef30925fa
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
  hostMaintenance: Migrate
  ipFamilies:
  - IPv4
  kind: MachineProviderSpec
  location:
    namespace: stored
    namespaceUID: a6ee82ab-c999-4f58-ac7e-4eedeea0d2c3
    server: https://127.0.0.1:42805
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
    shootUID: 623d8003-900d-4898-9bb2-e25ef30925fa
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
        labels:
          cluster.x-k8s.io/cluster-name: 623d8003-900d-4898-9bb2-e25ef30925fa
          cluster.x-k8s.io/role: worker
          kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
          kubevirt.provider.extensions.gardener.cloud/pool: main
          kubevirt.provider.extensions.gardener.cloud/shoot-uid: 623d8003-900d-4898-9bb2-e25ef30925fa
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
                    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 623d8003-900d-4898-9bb2-e25ef30925fa
                topologyKey: kubernetes.io/hostname
              weight: 100
        architecture: amd64
        dnsPolicy: Default
        domain:
          cpu:
            cores: 4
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
  creationTimestamp: "2026-12-29T17:39:09Z"
  finalizers:
  - service.kubernetes.io/load-balancer-cleanup
  name: web
  namespace: default
  resourceVersion: "286"
  uid: a5dabd29-aeca-4b67-a923-7c4845b7a37e
spec:
  allocateLoadBalancerNodePorts: true
  clusterIP: 10.0.0.236
  clusterIPs:
  - 10.0.0.236
  externalTrafficPolicy: Cluster
  internalTrafficPolicy: Cluster
  ipFamilies:
  - IPv4
  ipFamilyPolicy: SingleStack
  loadBalancerSourceRanges:
  - 198.51.100.0/24
  ports:
  - name: http
    nodePort: 32615
    port: 80
    protocol: TCP
    targetPort: 80
  selector:
    app: web
  sessionAffinity: None
  type: LoadBalancer
status:
  conditions:
  - lastTransitionTime: "2026-12-29T17:39:09Z"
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
  creationTimestamp: "2026-12-29T17:39:04Z"
  finalizers:
  - kubevirt.io/virtualMachineControllerFinalize
  generation: 1
  labels:
    address.kubevirt.provider.extensions.gardener.cloud/10-244-30-11: "true"
    cluster.x-k8s.io/cluster-name: 623d8003-900d-4898-9bb2-e25ef30925fa
    cluster.x-k8s.io/role: worker
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
    kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-6c769-5l28n
    kubevirt.provider.extensions.gardener.cloud/pool: main
    kubevirt.provider.extensions.gardener.cloud/project: dev
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 623d8003-900d-4898-9bb2-e25ef30925fa
  name: shoot--dev--stored-main-z1-6c769-5l28n
  namespace: stored
  resourceVersion: "417"
  uid: 0442acf8-7fce-49b1-912a-24c6c32e6f1f
spec:
  dataVolumeTemplates:
  - metadata:
      labels:
        cluster.x-k8s.io/cluster-name: 623d8003-900d-4898-9bb2-e25ef30925fa
        cluster.x-k8s.io/role: worker
        kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
        kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-6c769-5l28n
        kubevirt.provider.extensions.gardener.cloud/pool: main
        kubevirt.provider.extensions.gardener.cloud/shoot-uid: 623d8003-900d-4898-9bb2-e25ef30925fa
      name: shoot--dev--stored-main-z1-6c769-5l28n-root-disk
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
      labels:
        cluster.x-k8s.io/cluster-name: 623d8003-900d-4898-9bb2-e25ef30925fa
        cluster.x-k8s.io/role: worker
        kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
        kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-6c769-5l28n
        kubevirt.provider.extensions.gardener.cloud/pool: main
        kubevirt.provider.extensions.gardener.cloud/project: dev
        kubevirt.provider.extensions.gardener.cloud/shoot-uid: 623d8003-900d-4898-9bb2-e25ef30925fa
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
                  kubevirt.provider.extensions.gardener.cloud/shoot-uid: 623d8003-900d-4898-9bb2-e25ef30925fa
              topologyKey: kubernetes.io/hostname
            weight: 100
      architecture: amd64
      dnsPolicy: Default
      domain:
        cpu:
          cores: 4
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
            macAddress: 02:49:f3:5d:9e:34
            name: default
        firmware:
          uuid: 7d5a5f0e-16c3-508d-98ba-a1ba6d9f7cf9
        memory:
          guest: 8Gi
        resources:
          requests:
            cpu: "4"
            memory: 8Gi
      evictionStrategy: External
      hostname: shoot--dev--stored-main-z1-6c769-5l28n
      networks:
      - multus:
          networkName: infra/storage
        name: default
      volumes:
      - dataVolume:
          name: shoot--dev--stored-main-z1-6c769-5l28n-root-disk
        name: root-disk
      - cloudInitNoCloud:
          networkDataSecretRef:
            name: shoot--dev--stored-main-z1-6c769-5l28n-cloud-init
          secretRef:
            name: shoot--dev--stored-main-z1-6c769-5l28n-cloud-init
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
  creationTimestamp: "2026-12-29T17:39:04Z"
  finalizers:
  - kubevirt.io/virtualMachineControllerFinalize
  generation: 1
  labels:
    address.kubevirt.provider.extensions.gardener.cloud/10-244-30-10: "true"
    cluster.x-k8s.io/cluster-name: 623d8003-900d-4898-9bb2-e25ef30925fa
    cluster.x-k8s.io/role: worker
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
    kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-6c769-98lcd
    kubevirt.provider.extensions.gardener.cloud/pool: main
    kubevirt.provider.extensions.gardener.cloud/project: dev
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 623d8003-900d-4898-9bb2-e25ef30925fa
  name: shoot--dev--stored-main-z1-6c769-98lcd
  namespace: stored
  resourceVersion: "418"
  uid: 2c604f61-714d-4587-95c5-482a4d3a30ec
spec:
  dataVolumeTemplates:
  - metadata:
      labels:
        cluster.x-k8s.io/cluster-name: 623d8003-900d-4898-9bb2-e25ef30925fa
        cluster.x-k8s.io/role: worker
        kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
        kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-6c769-98lcd
        kubevirt.provider.extensions.gardener.cloud/pool: main
        kubevirt.provider.extensions.gardener.cloud/shoot-uid: 623d8003-900d-4898-9bb2-e25ef30925fa
      name: shoot--dev--stored-main-z1-6c769-98lcd-root-disk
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
      labels:
        cluster.x-k8s.io/cluster-name: 623d8003-900d-4898-9bb2-e25ef30925fa
        cluster.x-k8s.io/role: worker
        kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
        kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-6c769-98lcd
        kubevirt.provider.extensions.gardener.cloud/pool: main
        kubevirt.provider.extensions.gardener.cloud/project: dev
        kubevirt.provider.extensions.gardener.cloud/shoot-uid: 623d8003-900d-4898-9bb2-e25ef30925fa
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
                  kubevirt.provider.extensions.gardener.cloud/shoot-uid: 623d8003-900d-4898-9bb2-e25ef30925fa
              topologyKey: kubernetes.io/hostname
            weight: 100
      architecture: amd64
      dnsPolicy: Default
      domain:
        cpu:
          cores: 4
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
            macAddress: 02:7f:cd:a4:72:7a
            name: default
        firmware:
          uuid: ac7ec400-4040-5948-a379-0976a5f9ff2b
        memory:
          guest: 8Gi
        resources:
          requests:
            cpu: "4"
            memory: 8Gi
      evictionStrategy: External
      hostname: shoot--dev--stored-main-z1-6c769-98lcd
      networks:
      - multus:
          networkName: infra/storage
        name: default
      volumes:
      - dataVolume:
          name: shoot--dev--stored-main-z1-6c769-98lcd-root-disk
        name: root-disk
      - cloudInitNoCloud:
          networkDataSecretRef:
            name: shoot--dev--stored-main-z1-6c769-98lcd-cloud-init
          secretRef:
            name: shoot--dev--stored-main-z1-6c769-98lcd-cloud-init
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
  creationTimestamp: "2026-12-29T17:39:04Z"
  labels:
    cluster.x-k8s.io/cluster-name: 623d8003-900d-4898-9bb2-e25ef30925fa
    cluster.x-k8s.io/role: worker
    kubevirt.provider.extensions.gardener.cloud/address: "true"
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
    kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-6c769-98lcd
    kubevirt.provider.extensions.gardener.cloud/pool: main
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 623d8003-900d-4898-9bb2-e25ef30925fa
  name: address-10-244-30-10
  namespace: ipam
  resourceVersion: "351"
  uid: 7595762a-aea7-4d8e-ba9b-79e86aab6834
spec:
  holderIdentity: shoot--dev--stored-main-z1-6c769-98lcd
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  annotations:
    kubevirt.provider.extensions.gardener.cloud/address: 10.244.30.11
    kubevirt.provider.extensions.gardener.cloud/network: infra/storage
  creationTimestamp: "2026-12-29T17:39:04Z"
  labels:
    cluster.x-k8s.io/cluster-name: 623d8003-900d-4898-9bb2-e25ef30925fa
    cluster.x-k8s.io/role: worker
    kubevirt.provider.extensions.gardener.cloud/address: "true"
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
    kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-6c769-5l28n
    kubevirt.provider.extensions.gardener.cloud/pool: main
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 623d8003-900d-4898-9bb2-e25ef30925fa
  name: address-10-244-30-11
  namespace: ipam
  resourceVersion: "353"
  uid: ba298851-0605-461a-85db-1743e82d77a8
spec:
  holderIdentity: shoot--dev--stored-main-z1-6c769-5l28n
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  creationTimestamp: "2026-12-29T17:39:03Z"
  labels:
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
    kubevirt.provider.extensions.gardener.cloud/migrating-pool: main
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 623d8003-900d-4898-9bb2-e25ef30925fa
  name: shoot--dev--stored-main-migrates-74d12ccf29
  namespace: stored
  resourceVersion: "350"
  uid: ef5dbeb2-b572-403b-bce3-f0525776e306
spec: {}
---
apiVersion: v1
kind: Service
metadata:
  annotations:
    example.com/pool: teams
    kubevirt.provider.extensions.gardener.cloud/managed-annotations: example.com/pool
  creationTimestamp: "2026-12-29T17:39:09Z"
  labels:
    cluster.x-k8s.io/cluster-name: 623d8003-900d-4898-9bb2-e25ef30925fa
    cluster.x-k8s.io/tenant-service-name: web
    cluster.x-k8s.io/tenant-service-namespace: default
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 623d8003-900d-4898-9bb2-e25ef30925fa
  name: aa5dabd29aeca4b67a9237c4845b7a37
  namespace: stored
  resourceVersion: "423"
  uid: 79a16c9b-d6bd-4ec4-9a65-f5eef7a22f6a
spec:
  allocateLoadBalancerNodePorts: true
  clusterIP: 10.0.0.22
  clusterIPs:
  - 10.0.0.22
  externalTrafficPolicy: Cluster
  internalTrafficPolicy: Cluster
  ipFamilies:
  - IPv4
  ipFamilyPolicy: SingleStack
  loadBalancerSourceRanges:
  - 198.51.100.0/24
  ports:
  - name: http
    nodePort: 31387
    port: 80
    protocol: TCP
    targetPort: 32615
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
  nodeName: north-a-2
- addresses:
  - 10.244.30.11
  conditions:
    ready: true
  nodeName: north-a-1
kind: EndpointSlice
metadata:
  creationTimestamp: "2026-12-29T17:39:09Z"
  generation: 1
  labels:
    endpointslice.kubernetes.io/managed-by: provider-kubevirt
    kubernetes.io/service-name: aa5dabd29aeca4b67a9237c4845b7a37
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 623d8003-900d-4898-9bb2-e25ef30925fa
  name: aa5dabd29aeca4b67a9237c4845b7a37-ipv4-0
  namespace: stored
  ownerReferences:
  - apiVersion: v1
    kind: Service
    name: aa5dabd29aeca4b67a9237c4845b7a37
    uid: 79a16c9b-d6bd-4ec4-9a65-f5eef7a22f6a
  resourceVersion: "424"
  uid: b9de0cb8-d78a-4e77-8b9f-93efa48ffa24
ports:
- name: http
  port: 32615
  protocol: TCP
