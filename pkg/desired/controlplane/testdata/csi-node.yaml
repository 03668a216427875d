- metadata:
    labels:
      app: kubernetes
      node.gardener.cloud/critical-component: "true"
      role: csi-driver-node
    name: csi-driver-node
    namespace: kube-system
  spec:
    selector:
      matchLabels:
        app: kubernetes
        role: csi-driver-node
    template:
      metadata:
        annotations:
          node.gardener.cloud/wait-for-csi-node-kubevirt: csi.kubevirt.io
        labels:
          app: kubernetes
          node.gardener.cloud/critical-component: "true"
          role: csi-driver-node
      spec:
        containers:
        - args:
          - --endpoint=unix:///csi/csi.sock
          - --node-name=$(NODE_NAME)
          - --run-controller-service=false
          - --run-node-service=true
          - --v=2
          env:
          - name: NODE_NAME
            valueFrom:
              fieldRef:
                fieldPath: spec.nodeName
          image: images.example.com/csi-driver
          livenessProbe:
            failureThreshold: 30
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
            privileged: true
          volumeMounts:
          - mountPath: /csi
            name: socket
          - mountPath: /var/lib/kubelet
            mountPropagation: Bidirectional
            name: kubelet
          - mountPath: /dev
            mountPropagation: HostToContainer
            name: dev
          - mountPath: /run/udev
            name: udev
            readOnly: true
        - args:
          - --csi-address=/csi/csi.sock
          - --kubelet-registration-path=/var/lib/kubelet/plugins/csi.kubevirt.io/csi.sock
          image: images.example.com/csi-node-driver-registrar
          name: csi-node-driver-registrar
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
          - mountPath: /csi
            name: socket
          - mountPath: /registration
            name: registration
        - args:
          - --csi-address=/csi/csi.sock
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
          - mountPath: /csi
            name: socket
        dnsPolicy: Default
        hostNetwork: true
        nodeSelector:
          kubernetes.io/arch: amd64
        priorityClassName: system-node-critical
        securityContext:
          seccompProfile:
            type: RuntimeDefault
        serviceAccountName: csi-driver-node
        tolerations:
        - operator: Exists
        volumes:
        - hostPath:
            path: /var/lib/kubelet/plugins/csi.kubevirt.io
            type: DirectoryOrCreate
          name: socket
        - hostPath:
            path: /var/lib/kubelet/plugins_registry
            type: Directory
          name: registration
        - hostPath:
            path: /var/lib/kubelet
            type: Directory
          name: kubelet
        - hostPath:
            path: /dev
            type: Directory
          name: dev
        - hostPath:
            path: /run/udev
            type: Directory
          name: udev
    updateStrategy: {}
  status:
    currentNumberScheduled: 0
    desiredNumberScheduled: 0
    numberMisscheduled: 0
    numberReady: 0
