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
        - sourceURL: https://images.example.com/a.img
          userDataFormat: IgnitionQEMU
          version: 24.4.0
        - sourceURL: https://images.example.com/b.img
          userDataFormat: ConfigDrive
          version: 24.4.1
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
infrastructureStatus:
  apiVersion: kubevirt.provider.extensions.gardener.cloud/v1alpha1
  kind: InfrastructureStatus
  location:
    namespace: tenant
    namespaceUID: 9b1d2c54-6f0e-4a77-8c31-5e2a7d90b4f6
    server: https://provider.example.com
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
    default: true
    name: infra/storage
    profileNetwork: prod
machineClasses:
- metadata:
    name: shoot--dev--test-main-z1-06912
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
        name: shoot--dev--test-image-c5a0db3c0e
        namespace: tenant
      spec:
        source:
          http:
            url: https://images.example.com/a.img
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
      default: true
      name: infra/storage
      profileNetwork: prod
    owner:
      shootUID: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
      technicalID: shoot--dev--test
    pool: main
    project: dev
    userDataFormat: IgnitionQEMU
    vm:
      dataVolumeTemplates:
      - metadata:
          name: root-disk
        spec:
          source:
            pvc:
              name: shoot--dev--test-image-c5a0db3c0e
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
- metadata:
    name: shoot--dev--test-second-z1-c4dfd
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
        name: shoot--dev--test-image-e01194c263
        namespace: tenant
      spec:
        source:
          http:
            url: https://images.example.com/b.img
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
      default: true
      name: infra/storage
      profileNetwork: prod
    owner:
      shootUID: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
      technicalID: shoot--dev--test
    pool: second
    project: dev
    userDataFormat: ConfigDrive
    vm:
      dataVolumeTemplates:
      - metadata:
          name: root-disk
        spec:
          source:
            pvc:
              name: shoot--dev--test-image-e01194c263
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
    name: shoot--dev--test-image-c5a0db3c0e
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
    name: shoot--dev--test-image-e01194c263
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    annotations:
      kubevirt.provider.extensions.gardener.cloud/address: 10.244.30.10
      kubevirt.provider.extensions.gardener.cloud/network: infra/storage
    labels:
      cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
      cluster.x-k8s.io/role: worker
      kubevirt.provider.extensions.gardener.cloud/address: "true"
      kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
      kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-main-z1-06912-abcde
      kubevirt.provider.extensions.gardener.cloud/pool: main
      kubevirt.provider.extensions.gardener.cloud/provider-namespace: tenant
      kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
    name: address-10-244-30-10
- apiVersion: v1
  kind: Secret
  metadata:
    labels:
      cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
      cluster.x-k8s.io/role: worker
      kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
      kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-main-z1-06912-abcde
      kubevirt.provider.extensions.gardener.cloud/pool: main
      kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
    name: shoot--dev--test-main-z1-06912-abcde-cloud-init
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    annotations:
      kubevirt.provider.extensions.gardener.cloud/address: 10.244.30.11
      kubevirt.provider.extensions.gardener.cloud/network: infra/storage
    labels:
      cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
      cluster.x-k8s.io/role: worker
      kubevirt.provider.extensions.gardener.cloud/address: "true"
      kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
      kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-second-z1-c4dfd-abcde
      kubevirt.provider.extensions.gardener.cloud/pool: second
      kubevirt.provider.extensions.gardener.cloud/provider-namespace: tenant
      kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
    name: address-10-244-30-11
- apiVersion: v1
  kind: Secret
  metadata:
    labels:
      cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
      cluster.x-k8s.io/role: worker
      kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
      kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-second-z1-c4dfd-abcde
      kubevirt.provider.extensions.gardener.cloud/pool: second
      kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
    name: shoot--dev--test-second-z1-c4dfd-abcde-cloud-init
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
        begin: 170000+0000
        end: 180000+0000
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
          image:
            name: ubuntu
            version: 24.4.0
          type: standard
        maxSurge: 1
        maxUnavailable: 0
        maximum: 2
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
      - cri:
          name: containerd
        machine:
          image:
            name: ubuntu
            version: 24.4.1
          type: standard
        maxSurge: 1
        maxUnavailable: 0
        maximum: 2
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
    labels:
      cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
      cluster.x-k8s.io/role: worker
      kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
      kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-main-z1-06912-abcde
      kubevirt.provider.extensions.gardener.cloud/pool: main
      kubevirt.provider.extensions.gardener.cloud/project: dev
      kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
    name: shoot--dev--test-main-z1-06912-abcde
    namespace: tenant
  spec:
    dataVolumeTemplates:
    - metadata:
        labels:
          cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
          cluster.x-k8s.io/role: worker
          kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
          kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-main-z1-06912-abcde
          kubevirt.provider.extensions.gardener.cloud/pool: main
          kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
        name: shoot--dev--test-main-z1-06912-abcde-root-disk
      spec:
        source:
          pvc:
            name: shoot--dev--test-image-c5a0db3c0e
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
          kubevirt.io/ignitiondata: '{"ignition":{"version":"3.2.0"},"storage":{"files":[{"path":"/etc/hostname","mode":420,"overwrite":true,"contents":{"source":"data:,shoot--dev--test-main-z1-06912-abcde%0A"}}],"links":[{"path":"/etc/systemd/system/multi-user.target.wants/kubevirt-network.service","target":"/etc/systemd/system/kubevirt-network.service","overwrite":true},{"path":"/etc/systemd/system/multi-user.target.wants/kubevirt-user-data.service","target":"/etc/systemd/system/kubevirt-user-data.service","overwrite":true}]},"systemd":{"units":[{"name":"kubevirt-network.service","contents":"[Unit]\nDescription=Install
            the network settings from KubeVirt\nDefaultDependencies=no\nRequiresMountsFor=/run/kubevirt/boot\nAfter=local-fs.target\nWants=network-pre.target\nBefore=network-pre.target\n\n[Service]\nType=oneshot\nExecStart=/bin/sh
            -c ''install -m 0644 -D -t /etc/systemd/network /run/kubevirt/boot/*.network''\n\n[Install]\nWantedBy=multi-user.target\n"},{"name":"kubevirt-user-data.service","contents":"[Unit]\nDescription=Run
            the user data from KubeVirt, until it has succeeded once\nRequiresMountsFor=/run/kubevirt/boot\nWants=network-online.target\nAfter=network-online.target\n\n[Service]\nType=oneshot\nRestart=on-failure\nRestartSec=10\nStateDirectory=kubevirt\nStateDirectoryMode=0700\nStandardOutput=journal+console\n#
            Skipped by a Condition in [Unit], this service would leave the disk mounted.\nExecCondition=test
            ! -e /var/lib/kubevirt/user-data.done\nExecStartPre=install -m 0700 /run/kubevirt/boot/userdata
            /var/lib/kubevirt/user-data\nExecStart=/var/lib/kubevirt/user-data\nExecStartPost=touch
            /var/lib/kubevirt/user-data.done\nExecStopPost=rm -f /var/lib/kubevirt/user-data\n\n[Install]\nWantedBy=multi-user.target\n"},{"name":"run-kubevirt-boot.mount","contents":"[Unit]\nDescription=Network
            settings and user data from KubeVirt\nDefaultDependencies=no\nStopWhenUnneeded=yes\n\n[Mount]\nWhat=/dev/disk/by-label/kubevirtboot\nWhere=/run/kubevirt/boot\nType=iso9660\nOptions=ro\nDirectoryMode=0700\n"}]}}'
          kubevirt.io/placePCIDevicesOnRootComplex: "true"
        labels:
          cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
          cluster.x-k8s.io/role: worker
          kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
          kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-main-z1-06912-abcde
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
              macAddress: 02:f7:b2:ef:47:57
              name: default
          firmware:
            uuid: 92ed67c3-3fd3-5574-bbf3-dcc440ea00e3
          memory:
            guest: 8Gi
          resources:
            requests:
              cpu: "4"
              memory: 8Gi
        evictionStrategy: External
        hostname: shoot--dev--test-main-z1-06912-abcde
        networks:
        - multus:
            networkName: infra/storage
          name: default
        volumes:
        - dataVolume:
            name: shoot--dev--test-main-z1-06912-abcde-root-disk
          name: root-disk
        - name: cloud-init
          secret:
            secretName: shoot--dev--test-main-z1-06912-abcde-cloud-init
            volumeLabel: kubevirtboot
  status: {}
- apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata:
    labels:
      cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
      cluster.x-k8s.io/role: worker
      kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
      kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-second-z1-c4dfd-abcde
      kubevirt.provider.extensions.gardener.cloud/pool: second
      kubevirt.provider.extensions.gardener.cloud/project: dev
      kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
    name: shoot--dev--test-second-z1-c4dfd-abcde
    namespace: tenant
  spec:
    dataVolumeTemplates:
    - metadata:
        labels:
          cluster.x-k8s.io/cluster-name: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
          cluster.x-k8s.io/role: worker
          kubevirt.provider.extensions.gardener.cloud/cluster: shoot--dev--test
          kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-second-z1-c4dfd-abcde
          kubevirt.provider.extensions.gardener.cloud/pool: second
          kubevirt.provider.extensions.gardener.cloud/shoot-uid: 5f0c1f3e-8a4b-4c53-9d57-0b6f1c2d7e90
        name: shoot--dev--test-second-z1-c4dfd-abcde-root-disk
      spec:
        source:
          pvc:
            name: shoot--dev--test-image-e01194c263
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
          kubevirt.provider.extensions.gardener.cloud/machine: shoot--dev--test-second-z1-c4dfd-abcde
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
              macAddress: 02:e2:40:51:6e:55
              name: default
          firmware:
            uuid: c5052020-5bf4-541c-831f-abe5efe50c1f
          memory:
            guest: 8Gi
          resources:
            requests:
              cpu: "4"
              memory: 8Gi
        evictionStrategy: External
        hostname: shoot--dev--test-second-z1-c4dfd-abcde
        networks:
        - multus:
            networkName: infra/storage
          name: default
        volumes:
        - dataVolume:
            name: shoot--dev--test-second-z1-c4dfd-abcde-root-disk
          name: root-disk
        - cloudInitConfigDrive:
            networkDataSecretRef:
              name: shoot--dev--test-second-z1-c4dfd-abcde-cloud-init
            secretRef:
              name: shoot--dev--test-second-z1-c4dfd-abcde-cloud-init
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
    sourceUrl: https://images.example.com/a.img
    userDataFormat: IgnitionQEMU
    version: 24.4.0
