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
          - node
          - --provider-namespace=tenant
          - --node-name=$(NODE_NAME)
          - --socket=/run/csi/csi.sock
          env:
          - name: NODE_NAME
            valueFrom:
              fieldRef:
                fieldPath: spec.nodeName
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
            privileged: true
            runAsGroup: 0
            runAsUser: 0
          volumeMounts:
          - mountPath: /run/csi
            name: socket
          - mountPath: /var/lib/kubelet
            mountPropagation: Bidirectional
            name: kubelet
          - mountPath: /dev
            mountPropagation: HostToContainer
            name: dev
        - args:
          - --csi-address=/run/csi/csi.sock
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
          - mountPath: /run/csi
            name: socket
          - mountPath: /registration
            name: registration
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
        dnsPolicy: Default
        hostNetwork: true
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
    updateStrategy: {}
  status:
    currentNumberScheduled: 0
    desiredNumberScheduled: 0
    numberMisscheduled: 0
    numberReady: 0
