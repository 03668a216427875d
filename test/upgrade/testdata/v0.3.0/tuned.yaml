cloudProfile:
  apiVersion: core.gardener.cloud/v1beta1
  kind: CloudProfile
  metadata:
    name: test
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
infrastructureStatus:
  apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
  kind: InfrastructureStatus
  location:
    namespace: tenant
    namespaceUID: 9b1d2c54-6f0e-4a77-8c31-5e2a7d90b4f6
    server: https://provider.example.com
  networks:
  - addressesMove: true
    default: true
    name: tenant/shoot--dev--test-nodes
    sha: b45bdab4503b1ee275cceba7a579c1d9a6d59f8bfb33b57efdbc98aa89b117fe
machineClasses:
- metadata:
    name: shoot--dev--test-main-z1-18969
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
          kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
          kubevirt.provider.extensions.gardener.cloud/image: "true"
          kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
        name: shoot--dev--test-image-883c021a97
        namespace: tenant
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
    hostMaintenance: Auto
    ipFamilies:
    - IPv4
    kind: MachineProviderSpec
    location:
      namespace: tenant
      namespaceUID: 9b1d2c54-6f0e-4a77-8c31-5e2a7d90b4f6
      server: https://provider.example.com
    networks:
    - addressesMove: true
      default: true
      name: tenant/shoot--dev--test-nodes
      sha: b45bdab4503b1ee275cceba7a579c1d9a6d59f8bfb33b57efdbc98aa89b117fe
    owner:
      shootUID: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
      technicalID: shoot--dev--test
    pool: main
    project: dev
    vm:
      dataVolumeTemplates:
      - metadata:
          name: root-disk
        spec:
          source:
            pvc:
              name: shoot--dev--test-image-883c021a97
              namespace: tenant
          storage:
            resources:
              requests:
                storage: 40Gi
            storageClassName: ceph-block
      - metadata:
          name: data
        spec:
          source:
            blank: {}
          storage:
            resources:
              requests:
                storage: 10Gi
            storageClassName: nvme
      runStrategy: Always
      template:
        metadata:
          annotations:
            kubevirt.provider.extensions.gardener.cloud/addresses-move: "true"
          labels:
            cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
            cluster.x-k8s.io/role: worker
            kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
            kubevirt.provider.extensions.gardener.cloud/pool: main
            kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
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
                      kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
                      kubevirt.provider.extensions.gardener.cloud/pool: main
                      kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
                  topologyKey: kubernetes.io/hostname
                weight: 100
          architecture: amd64
          dnsPolicy: Default
          domain:
            cpu:
              cores: 2
              dedicatedCpuPlacement: true
              maxSockets: 2
              sockets: 2
              threads: 1
            devices:
              disks:
              - bootOrder: 1
                disk:
                  bus: virtio
                name: root-disk
              - disk:
                  bus: virtio
                name: data
                serial: data
              rng: {}
            memory:
              guest: 8Gi
              hugepages:
                pageSize: 2Mi
            resources:
              requests:
                cpu: "4"
                memory: 8Gi
          evictionStrategy: External
          volumes:
          - dataVolume:
              name: root-disk
            name: root-disk
          - dataVolume:
              name: data
            name: data
- metadata:
    name: shoot--dev--test-second-z1-10335
  nodeTemplate:
    architecture: amd64
    capacity:
      cpu: "2"
      ephemeral-storage: 40Gi
      gpu: "0"
      memory: 4Gi
    instanceType: burstable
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
          kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
          kubevirt.provider.extensions.gardener.cloud/image: "true"
          kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
        name: shoot--dev--test-image-883c021a97
        namespace: tenant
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
    hostMaintenance: Auto
    ipFamilies:
    - IPv4
    kind: MachineProviderSpec
    location:
      namespace: tenant
      namespaceUID: 9b1d2c54-6f0e-4a77-8c31-5e2a7d90b4f6
      server: https://provider.example.com
    networks:
    - addressesMove: true
      default: true
      name: tenant/shoot--dev--test-nodes
      sha: b45bdab4503b1ee275cceba7a579c1d9a6d59f8bfb33b57efdbc98aa89b117fe
    owner:
      shootUID: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
      technicalID: shoot--dev--test
    pool: second
    project: dev
    vm:
      dataVolumeTemplates:
      - metadata:
          name: root-disk
        spec:
          source:
            pvc:
              name: shoot--dev--test-image-883c021a97
              namespace: tenant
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
            cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
            cluster.x-k8s.io/role: worker
            kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
            kubevirt.provider.extensions.gardener.cloud/pool: second
            kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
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
                      kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
                      kubevirt.provider.extensions.gardener.cloud/pool: second
                      kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
                  topologyKey: kubernetes.io/hostname
                weight: 100
          architecture: amd64
          dnsPolicy: Default
          domain:
            cpu:
              cores: 2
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
              guest: 4Gi
            resources:
              limits:
                cpu: "4"
                memory: 8Gi
              requests:
                cpu: "2"
                memory: 4Gi
          evictionStrategy: External
          volumes:
          - dataVolume:
              name: root-disk
            name: root-disk
otherObjects:
- apiVersion: k8s.cni.cncf.io/v1
  kind: NetworkAttachmentDefinition
  metadata:
    labels:
      kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
      kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
    name: shoot--dev--test-nodes
- apiVersion: cdi.kubevirt.io/v1beta1
  kind: DataVolume
  metadata:
    annotations:
      cdi.kubevirt.io/storage.bind.immediate.requested: "true"
      cdi.kubevirt.io/storage.deleteAfterCompletion: "false"
    labels:
      kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
      kubevirt.provider.extensions.gardener.cloud/image: "true"
      kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
    name: shoot--dev--test-image-883c021a97
- apiVersion: v1
  kind: Secret
  metadata:
    labels:
      cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
      cluster.x-k8s.io/role: worker
      kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
      kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-main-z1-18969-abcde
      kubevirt.provider.extensions.gardener.cloud/pool: main
      kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
    name: shoot--dev--test-main-z1-18969-abcde-cloud-init
- apiVersion: v1
  kind: Secret
  metadata:
    labels:
      cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
      cluster.x-k8s.io/role: worker
      kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
      kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-second-z1-10335-abcde
      kubevirt.provider.extensions.gardener.cloud/pool: second
      kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
    name: shoot--dev--test-second-z1-10335-abcde-cloud-init
shoot:
  apiVersion: core.gardener.cloud/v1beta1
  kind: Shoot
  metadata:
    name: test
    namespace: garden-dev
  spec:
    cloudProfile:
      kind: CloudProfile
      name: test
    credentialsBindingName: test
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
        serializeImagePulls: true
      version: 1.34.3
    maintenance:
      autoUpdate:
        kubernetesVersion: true
        machineImageVersion: true
      timeWindow:
        begin: 210000+0000
        end: 220000+0000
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
          tenantNetworks:
          - config: '{"type": "bridge", "bridge": "br0"}'
            default: true
            name: nodes
      type: kubevirt
      workers:
      - cri:
          name: containerd
        dataVolumes:
        - name: data
          size: 10Gi
          type: fast
        machine:
          image:
            name: ubuntu
            version: 24.4.0
          type: standard
        maxSurge: 1
        maxUnavailable: 0
        maximum: 4
        minimum: 1
        name: main
        providerConfig:
          apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
          cpu:
            cores: 2
            dedicatedCpuPlacement: true
            sockets: 2
          devices:
            rng: {}
          kind: WorkerConfig
          memory:
            hugepages:
              pageSize: 2Mi
        systemComponents:
          allow: true
        updateStrategy: AutoRollingUpdate
        volume:
          size: 40Gi
          type: standard
        zones:
        - north-a
      - cri:
          name: containerd
        machine:
          image:
            name: ubuntu
            version: 24.4.0
          type: burstable
        maxSurge: 1
        maxUnavailable: 0
        maximum: 4
        minimum: 1
        name: second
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
    technicalID: shoot--dev--test
    uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
virtualMachines:
- apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata:
    annotations:
      kubevirt.provider.extensions.gardener.cloud/addresses-move: "true"
    labels:
      cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
      cluster.x-k8s.io/role: worker
      kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
      kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-main-z1-18969-abcde
      kubevirt.provider.extensions.gardener.cloud/pool: main
      kubevirt.provider.extensions.gardener.cloud/project: dev
      kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
    name: shoot--dev--test-main-z1-18969-abcde
    namespace: tenant
  spec:
    dataVolumeTemplates:
    - metadata:
        labels:
          cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
          cluster.x-k8s.io/role: worker
          kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
          kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-main-z1-18969-abcde
          kubevirt.provider.extensions.gardener.cloud/pool: main
          kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
        name: shoot--dev--test-main-z1-18969-abcde-root-disk
      spec:
        source:
          pvc:
            name: shoot--dev--test-image-883c021a97
            namespace: tenant
        storage:
          resources:
            requests:
              storage: 40Gi
          storageClassName: ceph-block
    - metadata:
        labels:
          cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
          cluster.x-k8s.io/role: worker
          kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
          kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-main-z1-18969-abcde
          kubevirt.provider.extensions.gardener.cloud/pool: main
          kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
        name: shoot--dev--test-main-z1-18969-abcde-data
      spec:
        source:
          blank: {}
        storage:
          resources:
            requests:
              storage: 10Gi
          storageClassName: nvme
    runStrategy: Always
    template:
      metadata:
        annotations:
          kubevirt.provider.extensions.gardener.cloud/addresses-move: "true"
        labels:
          cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
          cluster.x-k8s.io/role: worker
          kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
          kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-main-z1-18969-abcde
          kubevirt.provider.extensions.gardener.cloud/pool: main
          kubevirt.provider.extensions.gardener.cloud/project: dev
          kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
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
                    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
                    kubevirt.provider.extensions.gardener.cloud/pool: main
                    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
                topologyKey: kubernetes.io/hostname
              weight: 100
        architecture: amd64
        dnsPolicy: Default
        domain:
          cpu:
            cores: 2
            dedicatedCpuPlacement: true
            maxSockets: 2
            sockets: 2
            threads: 1
          devices:
            disks:
            - bootOrder: 1
              disk:
                bus: virtio
              name: root-disk
            - disk:
                bus: virtio
              name: data
              serial: data
            - disk:
                bus: virtio
              name: cloud-init
            interfaces:
            - bridge: {}
              macAddress: 02:3a:ba:81:23:8f
              name: default
            rng: {}
          firmware:
            uuid: d002739e-de92-57ff-bc1e-7580096f59d0
          memory:
            guest: 8Gi
            hugepages:
              pageSize: 2Mi
          resources:
            requests:
              cpu: "4"
              memory: 8Gi
        evictionStrategy: External
        hostname: shoot--dev--test-main-z1-18969-abcde
        networks:
        - multus:
            networkName: tenant/shoot--dev--test-nodes
          name: default
        volumes:
        - dataVolume:
            name: shoot--dev--test-main-z1-18969-abcde-root-disk
          name: root-disk
        - dataVolume:
            name: shoot--dev--test-main-z1-18969-abcde-data
          name: data
        - cloudInitNoCloud:
            networkDataSecretRef:
              name: shoot--dev--test-main-z1-18969-abcde-cloud-init
            secretRef:
              name: shoot--dev--test-main-z1-18969-abcde-cloud-init
          name: cloud-init
  status: {}
- apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata:
    annotations:
      kubevirt.provider.extensions.gardener.cloud/addresses-move: "true"
    labels:
      cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
      cluster.x-k8s.io/role: worker
      kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
      kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-second-z1-10335-abcde
      kubevirt.provider.extensions.gardener.cloud/pool: second
      kubevirt.provider.extensions.gardener.cloud/project: dev
      kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
    name: shoot--dev--test-second-z1-10335-abcde
    namespace: tenant
  spec:
    dataVolumeTemplates:
    - metadata:
        labels:
          cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
          cluster.x-k8s.io/role: worker
          kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
          kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-second-z1-10335-abcde
          kubevirt.provider.extensions.gardener.cloud/pool: second
          kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
        name: shoot--dev--test-second-z1-10335-abcde-root-disk
      spec:
        source:
          pvc:
            name: shoot--dev--test-image-883c021a97
            namespace: tenant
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
          cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
          cluster.x-k8s.io/role: worker
          kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
          kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-second-z1-10335-abcde
          kubevirt.provider.extensions.gardener.cloud/pool: second
          kubevirt.provider.extensions.gardener.cloud/project: dev
          kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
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
                    kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
                    kubevirt.provider.extensions.gardener.cloud/pool: second
                    kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
                topologyKey: kubernetes.io/hostname
              weight: 100
        architecture: amd64
        dnsPolicy: Default
        domain:
          cpu:
            cores: 2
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
              macAddress: 02:e5:fa:0b:eb:a3
              name: default
          firmware:
            uuid: 5bec0151-f0c8-5673-94f1-b94195f4ee82
          memory:
            guest: 4Gi
          resources:
            limits:
              cpu: "4"
              memory: 8Gi
            requests:
              cpu: "2"
              memory: 4Gi
        evictionStrategy: External
        hostname: shoot--dev--test-second-z1-10335-abcde
        networks:
        - multus:
            networkName: tenant/shoot--dev--test-nodes
          name: default
        volumes:
        - dataVolume:
            name: shoot--dev--test-second-z1-10335-abcde-root-disk
          name: root-disk
        - cloudInitNoCloud:
            networkDataSecretRef:
              name: shoot--dev--test-second-z1-10335-abcde-cloud-init
            secretRef:
              name: shoot--dev--test-second-z1-10335-abcde-cloud-init
          name: cloud-init
  status: {}
workerStatus:
  apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
  kind: WorkerStatus
  machineImages:
  - capabilities:
      architecture:
      - amd64
    name: ubuntu
    sourceUrl: https://images.example.com/24.4.0.img
    version: 24.4.0
