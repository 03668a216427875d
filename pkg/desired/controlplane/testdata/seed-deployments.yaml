- metadata:
    labels:
      app: kubernetes
      gardener.cloud/role: controlplane
      high-availability-config.resources.gardener.cloud/type: controller
      role: cloud-controller-manager
    name: cloud-controller-manager
    namespace: shoot--dev--test
  spec:
    replicas: 1
    revisionHistoryLimit: 1
    selector:
      matchLabels:
        app: kubernetes
        role: cloud-controller-manager
    strategy: {}
    template:
      metadata:
        annotations:
          checksum/secret-cloud-provider-config: a5e4b325f08483bb5e0de29478880ee0b7a032482a411afd65e3f7a52a026269
        labels:
          app: kubernetes
          gardener.cloud/role: controlplane
          maintenance.gardener.cloud/restart: "true"
          networking.gardener.cloud/to-dns: allowed
          networking.gardener.cloud/to-private-networks: allowed
          networking.gardener.cloud/to-public-networks: allowed
          networking.gardener.cloud/to-runtime-apiserver: allowed
          networking.resources.gardener.cloud/to-kube-apiserver-tcp-443: allowed
          role: cloud-controller-manager
      spec:
        automountServiceAccountToken: false
        containers:
        - args:
          - --cloud-provider=kubevirt
          - --cloud-config=/etc/kubevirt/cloud-config.yaml
          - --concurrent-service-syncs=10
          - --kube-api-qps=100
          - --kube-api-burst=200
          - --kubeconfig=/var/run/secrets/gardener.cloud/shoot/generic-kubeconfig/kubeconfig
          - --authentication-kubeconfig=/var/run/secrets/gardener.cloud/shoot/generic-kubeconfig/kubeconfig
          - --authorization-kubeconfig=/var/run/secrets/gardener.cloud/shoot/generic-kubeconfig/kubeconfig
          - --leader-elect=true
          - --secure-port=10258
          - --v=2
          - --feature-gates=AllBeta=true,WatchList=false
          env:
          - name: GOGC
            value: "50"
          image: images.example.com/cloud-controller-manager-kubevirt
          livenessProbe:
            failureThreshold: 3
            httpGet:
              path: /healthz
              port: 10258
              scheme: HTTPS
            initialDelaySeconds: 15
            periodSeconds: 10
            timeoutSeconds: 10
          name: cloud-controller-manager
          ports:
          - containerPort: 10258
            name: metrics
          resources:
            requests:
              cpu: 5m
              memory: 40Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
          - mountPath: /etc/kubevirt
            name: cloud-provider-config
            readOnly: true
          - mountPath: /var/run/secrets/gardener.cloud/shoot/generic-kubeconfig
            name: kubeconfig-cloud-controller-manager
            readOnly: true
        priorityClassName: gardener-system-300
        securityContext:
          runAsGroup: 65532
          runAsNonRoot: true
          runAsUser: 65532
          seccompProfile:
            type: RuntimeDefault
        volumes:
        - name: cloud-provider-config
          projected:
            sources:
            - secret:
                name: cloud-provider-config
        - name: kubeconfig-cloud-controller-manager
          projected:
            defaultMode: 420
            sources:
            - secret:
                items:
                - key: kubeconfig
                  path: kubeconfig
                name: generic-token-kubeconfig
                optional: false
            - secret:
                items:
                - key: token
                  path: token
                name: shoot-access-cloud-controller-manager
                optional: false
  status: {}
- metadata:
    labels:
      app: kubernetes
      gardener.cloud/role: controlplane
      high-availability-config.resources.gardener.cloud/type: controller
      role: csi-driver-controller
    name: csi-driver-controller
    namespace: shoot--dev--test
  spec:
    replicas: 1
    revisionHistoryLimit: 1
    selector:
      matchLabels:
        app: kubernetes
        role: csi-driver-controller
    strategy: {}
    template:
      metadata:
        annotations:
          checksum/secret-cloud-provider-config: a5e4b325f08483bb5e0de29478880ee0b7a032482a411afd65e3f7a52a026269
        labels:
          app: kubernetes
          gardener.cloud/role: controlplane
          maintenance.gardener.cloud/restart: "true"
          networking.gardener.cloud/to-dns: allowed
          networking.gardener.cloud/to-private-networks: allowed
          networking.gardener.cloud/to-public-networks: allowed
          networking.gardener.cloud/to-runtime-apiserver: allowed
          networking.resources.gardener.cloud/to-kube-apiserver-tcp-443: allowed
          role: csi-driver-controller
      spec:
        automountServiceAccountToken: false
        containers:
        - args:
          - controller
          - --cloud-config=/etc/kubevirt/cloud-config.yaml
          - --socket=/run/csi/csi.sock
          image: images.example.com/csi-driver-kubevirt
          livenessProbe:
            failureThreshold: 10
            httpGet:
              path: /healthz
              port: 9808
              scheme: HTTP
            initialDelaySeconds: 15
            periodSeconds: 10
            timeoutSeconds: 10
          name: csi-driver
          resources:
            requests:
              cpu: 5m
              memory: 40Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
          - mountPath: /run/csi
            name: socket
          - mountPath: /etc/kubevirt
            name: cloud-provider-config
            readOnly: true
        - args:
          - --kubeconfig=/var/run/secrets/gardener.cloud/shoot/generic-kubeconfig/kubeconfig
          - --leader-election
          - --leader-election-namespace=kube-system
          - --csi-address=/run/csi/csi.sock
          - --timeout=3m
          - --kube-api-qps=100
          - --kube-api-burst=200
          - --default-fstype=ext4
          - --retry-interval-max=1m
          - --strict-topology
          - --immediate-topology=false
          image: images.example.com/csi-provisioner
          name: csi-provisioner
          resources:
            requests:
              cpu: 5m
              memory: 40Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
          - mountPath: /run/csi
            name: socket
          - mountPath: /var/run/secrets/gardener.cloud/shoot/generic-kubeconfig
            name: kubeconfig-csi-provisioner
            readOnly: true
        - args:
          - --kubeconfig=/var/run/secrets/gardener.cloud/shoot/generic-kubeconfig/kubeconfig
          - --leader-election
          - --leader-election-namespace=kube-system
          - --csi-address=/run/csi/csi.sock
          - --timeout=3m
          - --kube-api-qps=100
          - --kube-api-burst=200
          - --retry-interval-max=1m
          image: images.example.com/csi-attacher
          name: csi-attacher
          resources:
            requests:
              cpu: 5m
              memory: 40Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
          - mountPath: /run/csi
            name: socket
          - mountPath: /var/run/secrets/gardener.cloud/shoot/generic-kubeconfig
            name: kubeconfig-csi-attacher
            readOnly: true
        - args:
          - --kubeconfig=/var/run/secrets/gardener.cloud/shoot/generic-kubeconfig/kubeconfig
          - --leader-election
          - --leader-election-namespace=kube-system
          - --csi-address=/run/csi/csi.sock
          - --timeout=3m
          - --kube-api-qps=100
          - --kube-api-burst=200
          - --handle-volume-inuse-error=false
          - --retry-interval-max=1m
          image: images.example.com/csi-resizer
          name: csi-resizer
          resources:
            requests:
              cpu: 5m
              memory: 40Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
          - mountPath: /run/csi
            name: socket
          - mountPath: /var/run/secrets/gardener.cloud/shoot/generic-kubeconfig
            name: kubeconfig-csi-resizer
            readOnly: true
        - args:
          - --kubeconfig=/var/run/secrets/gardener.cloud/shoot/generic-kubeconfig/kubeconfig
          - --leader-election
          - --leader-election-namespace=kube-system
          - --csi-address=/run/csi/csi.sock
          - --timeout=3m
          - --kube-api-qps=100
          - --kube-api-burst=200
          image: images.example.com/csi-snapshotter
          name: csi-snapshotter
          resources:
            requests:
              cpu: 5m
              memory: 40Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
          - mountPath: /run/csi
            name: socket
          - mountPath: /var/run/secrets/gardener.cloud/shoot/generic-kubeconfig
            name: kubeconfig-csi-snapshotter
            readOnly: true
        - args:
          - --csi-address=/run/csi/csi.sock
          image: images.example.com/csi-liveness-probe
          name: csi-liveness-probe
          resources:
            requests:
              cpu: 5m
              memory: 40Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
          - mountPath: /run/csi
            name: socket
        priorityClassName: gardener-system-300
        securityContext:
          runAsGroup: 65532
          runAsNonRoot: true
          runAsUser: 65532
          seccompProfile:
            type: RuntimeDefault
        volumes:
        - emptyDir: {}
          name: socket
        - name: cloud-provider-config
          projected:
            sources:
            - secret:
                name: cloud-provider-config
        - name: kubeconfig-csi-provisioner
          projected:
            defaultMode: 420
            sources:
            - secret:
                items:
                - key: kubeconfig
                  path: kubeconfig
                name: generic-token-kubeconfig
                optional: false
            - secret:
                items:
                - key: token
                  path: token
                name: shoot-access-csi-provisioner
                optional: false
        - name: kubeconfig-csi-attacher
          projected:
            defaultMode: 420
            sources:
            - secret:
                items:
                - key: kubeconfig
                  path: kubeconfig
                name: generic-token-kubeconfig
                optional: false
            - secret:
                items:
                - key: token
                  path: token
                name: shoot-access-csi-attacher
                optional: false
        - name: kubeconfig-csi-resizer
          projected:
            defaultMode: 420
            sources:
            - secret:
                items:
                - key: kubeconfig
                  path: kubeconfig
                name: generic-token-kubeconfig
                optional: false
            - secret:
                items:
                - key: token
                  path: token
                name: shoot-access-csi-resizer
                optional: false
        - name: kubeconfig-csi-snapshotter
          projected:
            defaultMode: 420
            sources:
            - secret:
                items:
                - key: kubeconfig
                  path: kubeconfig
                name: generic-token-kubeconfig
                optional: false
            - secret:
                items:
                - key: token
                  path: token
                name: shoot-access-csi-snapshotter
                optional: false
  status: {}
- metadata:
    labels:
      app: kubernetes
      gardener.cloud/role: controlplane
      high-availability-config.resources.gardener.cloud/type: controller
      role: csi-snapshot-controller
    name: csi-snapshot-controller
    namespace: shoot--dev--test
  spec:
    replicas: 1
    revisionHistoryLimit: 1
    selector:
      matchLabels:
        app: kubernetes
        role: csi-snapshot-controller
    strategy: {}
    template:
      metadata:
        labels:
          app: kubernetes
          gardener.cloud/role: controlplane
          maintenance.gardener.cloud/restart: "true"
          networking.gardener.cloud/to-dns: allowed
          networking.resources.gardener.cloud/to-kube-apiserver-tcp-443: allowed
          role: csi-snapshot-controller
      spec:
        automountServiceAccountToken: false
        containers:
        - args:
          - --kubeconfig=/var/run/secrets/gardener.cloud/shoot/generic-kubeconfig/kubeconfig
          - --leader-election
          - --leader-election-namespace=kube-system
          image: images.example.com/csi-snapshot-controller
          name: csi-snapshot-controller
          resources:
            requests:
              cpu: 5m
              memory: 40Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
          - mountPath: /var/run/secrets/gardener.cloud/shoot/generic-kubeconfig
            name: kubeconfig-csi-snapshot-controller
            readOnly: true
        priorityClassName: gardener-system-300
        securityContext:
          runAsGroup: 65532
          runAsNonRoot: true
          runAsUser: 65532
          seccompProfile:
            type: RuntimeDefault
        volumes:
        - name: kubeconfig-csi-snapshot-controller
          projected:
            defaultMode: 420
            sources:
            - secret:
                items:
                - key: kubeconfig
                  path: kubeconfig
                name: generic-token-kubeconfig
                optional: false
            - secret:
                items:
                - key: token
                  path: token
                name: shoot-access-csi-snapshot-controller
                optional: false
  status: {}
