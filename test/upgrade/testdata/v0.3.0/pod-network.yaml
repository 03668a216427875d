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
machineClasses:
- metadata:
    name: shoot--dev--test-main-z1-1ebf1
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
    hostMaintenance: Replace
    ipFamilies:
    - IPv4
    kind: MachineProviderSpec
    location:
      namespace: tenant
      namespaceUID: 9b1d2c54-6f0e-4a77-8c31-5e2a7d90b4f6
      server: https://provider.example.com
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
      runStrategy: Always
      template:
        metadata:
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
          dnsPolicy: ClusterFirst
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
otherObjects:
- apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata:
    labels:
      kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
      kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
    name: shoot--dev--test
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
      kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-main-z1-1ebf1-abcde
      kubevirt.provider.extensions.gardener.cloud/pool: main
      kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
    name: shoot--dev--test-main-z1-1ebf1-abcde-cloud-init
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
        begin: 120000+0000
        end: 130000+0000
    networking:
      ipFamilies:
      - IPv4
      nodes: 10.244.0.0/16
      pods: 100.96.0.0/11
      services: 100.64.0.0/13
      type: calico
    provider:
      type: kubevirt
      workers:
      - cri:
          name: containerd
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
    labels:
      cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
      cluster.x-k8s.io/role: worker
      kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
      kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-main-z1-1ebf1-abcde
      kubevirt.provider.extensions.gardener.cloud/pool: main
      kubevirt.provider.extensions.gardener.cloud/project: dev
      kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
    name: shoot--dev--test-main-z1-1ebf1-abcde
    namespace: tenant
  spec:
    dataVolumeTemplates:
    - metadata:
        labels:
          cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
          cluster.x-k8s.io/role: worker
          kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
          kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-main-z1-1ebf1-abcde
          kubevirt.provider.extensions.gardener.cloud/pool: main
          kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
        name: shoot--dev--test-main-z1-1ebf1-abcde-root-disk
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
        labels:
          cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
          cluster.x-k8s.io/role: worker
          kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
          kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-main-z1-1ebf1-abcde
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
        dnsPolicy: ClusterFirst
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
              name: default
              pciAddress: "0000:01:00.0"
          firmware:
            uuid: 5b5d6617-d9e5-5e00-8876-f2948c8cc2b9
          memory:
            guest: 8Gi
          resources:
            requests:
              cpu: "4"
              memory: 8Gi
        evictionStrategy: External
        hostname: shoot--dev--test-main-z1-1ebf1-abcde
        networks:
        - name: default
          pod: {}
        volumes:
        - dataVolume:
            name: shoot--dev--test-main-z1-1ebf1-abcde-root-disk
          name: root-disk
        - cloudInitNoCloud:
            networkDataSecretRef:
              name: shoot--dev--test-main-z1-1ebf1-abcde-cloud-init
            secretRef:
              name: shoot--dev--test-main-z1-1ebf1-abcde-cloud-init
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
