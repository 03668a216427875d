apiVersion: core.gardener.cloud/v1beta1
kind: CloudProfile
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"core.gardener.cloud/v1beta1","kind":"CloudProfile","metadata":{"annotations":{},"name":"stored"},"spec":{"kubernetes":{"versions":[{"version":"1.35.2"},{"version":"1.34.4"},{"version":"1.34.3"}]},"machineImages":[{"name":"ubuntu","versions":[{"version":"24.4.1"},{"version":"24.4.0"}]}],"machineTypes":[{"cpu":"1","gpu":"0","memory":"1Gi","name":"small"},{"cpu":"4","gpu":"0","memory":"8Gi","name":"standard"},{"cpu":"2","gpu":"0","memory":"4Gi","name":"burstable"},{"cpu":"2","gpu":"0","memory":"4Gi","name":"capped"},{"cpu":"2","gpu":"0","memory":"4500Mi","name":"odd-memory"},{"cpu":"2","gpu":"0","memory":"4Gi","name":"with-disk","storage":{"class":"nvme","size":"30Gi","type":"built-in"}}],"providerConfig":{"apiVersion":"kubevirt.provider.extensions.gardener.cloud/v1alpha1","kind":"CloudProfileConfig","machineImages":[{"name":"ubuntu","versions":[{"sourceURL":"https://images.example.com/24.4.1.img","version":"24.4.1"},{"sourceURL":"https://images.example.com/24.4.0.img","version":"24.4.0"}]}],"machineTypes":[{"limits":{"cpu":"4","memory":"8Gi"},"name":"burstable"},{"limits":{"cpu":"2"},"name":"capped"}]},"regions":[{"name":"north","zones":[{"name":"north-a"},{"name":"north-b"}]},{"name":"default","zones":[{"name":"default"}]}],"type":"kubevirt","volumeTypes":[{"class":"ceph-block","name":"standard"},{"class":"nvme","name":"fast"}]},"status":{}}
  creationTimestamp: "2026-12-29T17:45:12Z"
  labels:
    provider.extensions.gardener.cloud/kubevirt: "true"
  name: stored
  resourceVersion: "228"
  uid: 1a28f42f-2c63-480e-a812-765991fbd951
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
      {"apiVersion":"core.gardener.cloud/v1beta1","kind":"Shoot","metadata":{"annotations":{},"name":"stored","namespace":"garden-dev"},"spec":{"cloudProfile":{"kind":"CloudProfile","name":"stored"},"credentialsBindingName":"stored","kubernetes":{"version":"1.34.3"},"networking":{"nodes":"10.244.0.0/16","pods":"100.96.0.0/11","services":"100.64.0.0/13","type":"calico"},"provider":{"infrastructureConfig":{"apiVersion":"kubevirt.provider.extensions.gardener.cloud/v1alpha1","kind":"InfrastructureConfig","networks":{"sharedNetworks":[{"addressing":{"gateway":"10.244.20.1","mtu":1400,"nameservers":["10.244.20.2"],"ranges":[{"end":"10.244.20.250","start":"10.244.20.10"}],"routes":[{"to":"10.30.0.0/16","via":"10.244.20.254"}],"searchDomains":["example.com"],"subnet":"10.244.20.0/24","type":"Static"},"default":true,"name":"storage","namespace":"infra"}]}},"type":"kubevirt","workers":[{"machine":{"image":{"name":"ubuntu","version":"24.4.0"},"type":"standard"},"maximum":2,"minimum":2,"name":"main","providerConfig":{"apiVersion":"kubevirt.provider.extensions.gardener.cloud/v1alpha1","hostMaintenance":"Migrate","kind":"WorkerConfig"},"volume":{"size":"40Gi","type":"standard"},"zones":["north-a"]}]},"region":"north"},"status":{"gardener":{"id":"","name":"","version":""},"hibernated":false,"technicalID":"","uid":""}}
    shoot.gardener.cloud/tasks: deployInfrastructure,deployDNSRecordInternal,deployDNSRecordExternal,deployDNSRecordIngress
  creationTimestamp: "2026-12-29T17:45:13Z"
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
  uid: 8709de18-2730-4ceb-9e50-318017ebc417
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
      begin: 150000+0000
      end: 160000+0000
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
        sharedNetworks:
        - addressing:
            gateway: 10.244.20.1
            mtu: 1400
            nameservers:
            - 10.244.20.2
            ranges:
            - end: 10.244.20.250
              start: 10.244.20.10
            routes:
            - to: 10.30.0.0/16
              via: 10.244.20.254
            searchDomains:
            - example.com
            subnet: 10.244.20.0/24
            type: Static
          default: true
          name: storage
          namespace: infra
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
    lastUpdateTime: "2026-12-29T17:45:25Z"
    progress: 0
    state: Succeeded
    type: Create
  observedGeneration: 1
  technicalID: shoot--dev--stored
  uid: 8709de18-2730-4ceb-9e50-318017ebc417
---
apiVersion: extensions.gardener.cloud/v1alpha1
kind: Infrastructure
metadata:
  annotations:
    gardener.cloud/timestamp: "2026-12-29T17:45:17.221295773Z"
  creationTimestamp: "2026-12-29T17:45:17Z"
  finalizers:
  - extensions.gardener.cloud/infrastructure
  generation: 1
  name: stored
  namespace: shoot--dev--stored
  resourceVersion: "335"
  uid: c7c6dfef-bde9-43ad-a4c1-94a12f641374
spec:
  providerConfig:
    apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
    kind: InfrastructureConfig
    networks:
      sharedNetworks:
      - addressing:
          gateway: 10.244.20.1
          mtu: 1400
          nameservers:
          - 10.244.20.2
          ranges:
          - end: 10.244.20.250
            start: 10.244.20.10
          routes:
          - to: 10.30.0.0/16
            via: 10.244.20.254
          searchDomains:
          - example.com
          subnet: 10.244.20.0/24
          type: Static
        default: true
        name: storage
        namespace: infra
  region: north
  secretRef:
    name: cloudprovider
    namespace: shoot--dev--stored
  type: kubevirt
status:
  lastOperation:
    description: Successfully reconciled infrastructure
    lastUpdateTime: "2026-12-29T17:45:17Z"
    progress: 100
    state: Succeeded
    type: Create
  observedGeneration: 1
  providerStatus:
    apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
    kind: InfrastructureStatus
    location:
      namespace: stored
      namespaceUID: e5da8d62-d42c-4fd4-83d1-e6eed4a0cfb4
      server: https://127.0.0.1:38097
    networks:
    - addressesMove: true
      addressing:
        gateway: 10.244.20.1
        mtu: 1400
        nameservers:
        - 10.244.20.2
        ranges:
        - end: 10.244.20.250
          start: 10.244.20.10
        routes:
        - to: 10.30.0.0/16
          via: 10.244.20.254
        searchDomains:
        - example.com
        subnet: 10.244.20.0/24
        type: Static
      default: true
      name: infra/storage
  state:
    apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
    kind: InfrastructureStatus
    location:
      namespace: stored
      namespaceUID: e5da8d62-d42c-4fd4-83d1-e6eed4a0cfb4
      server: https://127.0.0.1:38097
---
apiVersion: extensions.gardener.cloud/v1alpha1
kind: Worker
metadata:
  annotations:
    gardener.cloud/timestamp: "2026-12-29T17:45:18.681010413Z"
  creationTimestamp: "2026-12-29T17:45:18Z"
  finalizers:
  - extensions.gardener.cloud/worker
  generation: 1
  name: stored
  namespace: shoot--dev--stored
  resourceVersion: "477"
  uid: 51bab3ee-266f-4f53-98e3-c628ad0a4c20
spec:
  infrastructureProviderStatus:
    apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
    kind: InfrastructureStatus
    location:
      namespace: stored
      namespaceUID: e5da8d62-d42c-4fd4-83d1-e6eed4a0cfb4
      server: https://127.0.0.1:38097
    networks:
    - addressesMove: true
      addressing:
        gateway: 10.244.20.1
        mtu: 1400
        nameservers:
        - 10.244.20.2
        ranges:
        - end: 10.244.20.250
          start: 10.244.20.10
        routes:
        - to: 10.30.0.0/16
          via: 10.244.20.254
        searchDomains:
        - example.com
        subnet: 10.244.20.0/24
        type: Static
      default: true
      name: infra/storage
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
      name: user-data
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
  - lastTransitionTime: "2026-12-29T17:45:19Z"
    lastUpdateTime: "2026-12-29T17:45:19Z"
    message: 'machine deployment "shoot--dev--stored-main-z1" in namespace "shoot--dev--stored"
      is unhealthy: observed generation outdated (0/1).'
    reason: HealthCheckUnsuccessful
    status: "False"
    type: EveryNodeReady
  lastOperation:
    description: Successfully reconciled Worker
    lastUpdateTime: "2026-12-29T17:45:24Z"
    progress: 100
    state: Succeeded
    type: Create
  machineDeployments:
  - maximum: 2
    minimum: 2
    name: shoot--dev--stored-main-z1
  machineDeploymentsLastUpdateTime: "2026-12-29T17:45:19Z"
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
  creationTimestamp: "2026-12-29T17:45:18Z"
  finalizers:
  - machine.sapcloud.io/machine-controller-manager
  generation: 1
  name: shoot--dev--stored-main-z1-937e0
  namespace: shoot--dev--stored
  resourceVersion: "447"
  uid: 068df2cf-ab4b-4a34-8b1b-ffa3535a5e02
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
  hostMaintenance: Migrate
  ipFamilies:
  - IPv4
  kind: MachineProviderSpec
  location:
    namespace: stored
    namespaceUID: e5da8d62-d42c-4fd4-83d1-e6eed4a0cfb4
    server: https://127.0.0.1:38097
  networks:
  - addressesMove: true
    addressing:
      gateway: 10.244.20.1
      mtu: 1400
      nameservers:
      - 10.244.20.2
      ranges:
      - end: 10.244.20.250
        start: 10.244.20.10
      routes:
      - to: 10.30.0.0/16
        via: 10.244.20.254
      searchDomains:
      - example.com
      subnet: 10.244.20.0/24
      type: Static
    default: true
    name: infra/storage
  owner:
    shootUID: 8709de18-2730-4ceb-9e50-318017ebc417
    technicalID: shoot--dev--stored
  pool: main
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
          cluster.x-k8s.io/cluster-name: 8709de18-2730-4ceb-9e50-318017ebc417
          cluster.x-k8s.io/role: worker
          kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
          kubevirt.provider.extensions.gardener.cloud/pool: main
          kubevirt.provider.extensions.gardener.cloud/shoot-uid: 8709de18-2730-4ceb-9e50-318017ebc417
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
                    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 8709de18-2730-4ceb-9e50-318017ebc417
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
  name: shoot--dev--stored-main-z1-937e0
  namespace: shoot--dev--stored
---
apiVersion: kubevirt.io/v1
kind: VirtualMachine
metadata:
  creationTimestamp: "2026-12-29T17:45:20Z"
  finalizers:
  - kubevirt.io/virtualMachineControllerFinalize
  generation: 1
  labels:
    cluster.x-k8s.io/cluster-name: 8709de18-2730-4ceb-9e50-318017ebc417
    cluster.x-k8s.io/role: worker
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
    kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-554c6-7qdzd
    kubevirt.provider.extensions.gardener.cloud/pool: main
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 8709de18-2730-4ceb-9e50-318017ebc417
  name: shoot--dev--stored-main-z1-554c6-7qdzd
  namespace: stored
  resourceVersion: "347"
  uid: 918d2f3f-078d-4d4e-80e2-629665dab25b
spec:
  dataVolumeTemplates:
  - metadata:
      labels:
        cluster.x-k8s.io/cluster-name: 8709de18-2730-4ceb-9e50-318017ebc417
        cluster.x-k8s.io/role: worker
        kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
        kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-554c6-7qdzd
        kubevirt.provider.extensions.gardener.cloud/pool: main
        kubevirt.provider.extensions.gardener.cloud/shoot-uid: 8709de18-2730-4ceb-9e50-318017ebc417
      name: shoot--dev--stored-main-z1-554c6-7qdzd-root-disk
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
        cluster.x-k8s.io/cluster-name: 8709de18-2730-4ceb-9e50-318017ebc417
        cluster.x-k8s.io/role: worker
        kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
        kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-554c6-7qdzd
        kubevirt.provider.extensions.gardener.cloud/pool: main
        kubevirt.provider.extensions.gardener.cloud/shoot-uid: 8709de18-2730-4ceb-9e50-318017ebc417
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
                  kubevirt.provider.extensions.gardener.cloud/shoot-uid: 8709de18-2730-4ceb-9e50-318017ebc417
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
            macAddress: 02:73:93:6a:db:54
            name: default
        firmware:
          uuid: e08989aa-7daf-5b6f-aba0-c6d2d6fb3b3b
        memory:
          guest: 8Gi
        resources:
          requests:
            cpu: "4"
            memory: 8Gi
      evictionStrategy: External
      hostname: shoot--dev--stored-main-z1-554c6-7qdzd
      networks:
      - multus:
          networkName: infra/storage
        name: default
      volumes:
      - dataVolume:
          name: shoot--dev--stored-main-z1-554c6-7qdzd-root-disk
        name: root-disk
      - cloudInitNoCloud:
          networkDataSecretRef:
            name: shoot--dev--stored-main-z1-554c6-7qdzd-cloud-init
          secretRef:
            name: shoot--dev--stored-main-z1-554c6-7qdzd-cloud-init
        name: cloud-init
status:
  conditions:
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
  creationTimestamp: "2026-12-29T17:45:20Z"
  finalizers:
  - kubevirt.io/virtualMachineControllerFinalize
  generation: 1
  labels:
    cluster.x-k8s.io/cluster-name: 8709de18-2730-4ceb-9e50-318017ebc417
    cluster.x-k8s.io/role: worker
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
    kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-554c6-g4z48
    kubevirt.provider.extensions.gardener.cloud/pool: main
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 8709de18-2730-4ceb-9e50-318017ebc417
  name: shoot--dev--stored-main-z1-554c6-g4z48
  namespace: stored
  resourceVersion: "350"
  uid: 27eb0c16-de4e-46f1-bcc1-5452c872519e
spec:
  dataVolumeTemplates:
  - metadata:
      labels:
        cluster.x-k8s.io/cluster-name: 8709de18-2730-4ceb-9e50-318017ebc417
        cluster.x-k8s.io/role: worker
        kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
        kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-554c6-g4z48
        kubevirt.provider.extensions.gardener.cloud/pool: main
        kubevirt.provider.extensions.gardener.cloud/shoot-uid: 8709de18-2730-4ceb-9e50-318017ebc417
      name: shoot--dev--stored-main-z1-554c6-g4z48-root-disk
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
        cluster.x-k8s.io/cluster-name: 8709de18-2730-4ceb-9e50-318017ebc417
        cluster.x-k8s.io/role: worker
        kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
        kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-554c6-g4z48
        kubevirt.provider.extensions.gardener.cloud/pool: main
        kubevirt.provider.extensions.gardener.cloud/shoot-uid: 8709de18-2730-4ceb-9e50-318017ebc417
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
                  kubevirt.provider.extensions.gardener.cloud/shoot-uid: 8709de18-2730-4ceb-9e50-318017ebc417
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
            macAddress: 02:f2:03:fe:5d:0f
            name: default
        firmware:
          uuid: a4942ec8-03b5-5522-aa1e-440ab1dc081b
        memory:
          guest: 8Gi
        resources:
          requests:
            cpu: "4"
            memory: 8Gi
      evictionStrategy: External
      hostname: shoot--dev--stored-main-z1-554c6-g4z48
      networks:
      - multus:
          networkName: infra/storage
        name: default
      volumes:
      - dataVolume:
          name: shoot--dev--stored-main-z1-554c6-g4z48-root-disk
        name: root-disk
      - cloudInitNoCloud:
          networkDataSecretRef:
            name: shoot--dev--stored-main-z1-554c6-g4z48-cloud-init
          secretRef:
            name: shoot--dev--stored-main-z1-554c6-g4z48-cloud-init
        name: cloud-init
status:
  conditions:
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
    kubevirt.provider.extensions.gardener.cloud/address: 10.244.20.10
    kubevirt.provider.extensions.gardener.cloud/network: infra/storage
  creationTimestamp: "2026-12-29T17:45:20Z"
  labels:
    cluster.x-k8s.io/cluster-name: 8709de18-2730-4ceb-9e50-318017ebc417
    cluster.x-k8s.io/role: worker
    kubevirt.provider.extensions.gardener.cloud/address: "true"
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
    kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-554c6-g4z48
    kubevirt.provider.extensions.gardener.cloud/pool: main
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 8709de18-2730-4ceb-9e50-318017ebc417
  name: address-10-244-20-10
  namespace: stored
  resourceVersion: "301"
  uid: 89e1e00f-ed84-4c0a-9abf-37b617fe81c1
spec:
  holderIdentity: shoot--dev--stored-main-z1-554c6-g4z48
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  annotations:
    kubevirt.provider.extensions.gardener.cloud/address: 10.244.20.11
    kubevirt.provider.extensions.gardener.cloud/network: infra/storage
  creationTimestamp: "2026-12-29T17:45:20Z"
  labels:
    cluster.x-k8s.io/cluster-name: 8709de18-2730-4ceb-9e50-318017ebc417
    cluster.x-k8s.io/role: worker
    kubevirt.provider.extensions.gardener.cloud/address: "true"
    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--stored
    kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--stored-main-z1-554c6-7qdzd
    kubevirt.provider.extensions.gardener.cloud/pool: main
    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 8709de18-2730-4ceb-9e50-318017ebc417
  name: address-10-244-20-11
  namespace: stored
  resourceVersion: "302"
  uid: 2c19e3d0-8f40-4f8e-8e4e-85e6d734861d
spec:
  holderIdentity: shoot--dev--stored-main-z1-554c6-7qdzd
