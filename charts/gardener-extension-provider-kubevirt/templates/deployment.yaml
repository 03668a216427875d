apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "metadata" . | nindent 2 }}
data:
  config.yaml: {{ include "config" . | quote }}
  images.yaml: {{ include "images" . | quote }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "metadata" . | nindent 2 }}
    high-availability-config.resources.gardener.cloud/type: server
spec:
  replicas: {{ .Values.replicaCount }}
  revisionHistoryLimit: 2
  selector:
    matchLabels:
      {{- include "labels" . | nindent 6 }}
  template:
    metadata:
      annotations:
        checksum/config: {{ cat (include "config" .) (include "images" .) | sha256sum }}
        # The seed's Prometheus finds extensions by these.
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
        prometheus.io/name: provider-kubevirt
      labels:
        {{- include "labels" . | nindent 8 }}
        networking.gardener.cloud/to-dns: allowed
        networking.gardener.cloud/to-runtime-apiserver: allowed
        networking.gardener.cloud/to-public-networks: allowed
        networking.gardener.cloud/to-private-networks: allowed
        networking.resources.gardener.cloud/to-all-shoots-kube-apiserver-tcp-443: allowed
    spec:
      serviceAccountName: {{ include "name" . }}
      priorityClassName: gardener-system-900
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: extension
        image: {{ .Values.images.extension | quote }}
        args:
        - --config-file=/etc/provider-kubevirt/config.yaml
        - --log-level={{ .Values.logLevel }}
        - --ignore-operation-annotation={{ .Values.ignoreOperationAnnotation }}
        - --disable-controllers={{ join "," .Values.disableControllers }}
        - --disable-webhooks={{ join "," .Values.disableWebhooks }}
        {{- range list "infrastructure" "worker" "controlplane" "bastion" "healthcheck" }}
        - --{{ . }}-max-concurrent-reconciles={{ $.Values.concurrentSyncs }}
        {{- end }}
        - --heartbeat-namespace={{ .Release.Namespace }}
        - --leader-election-namespace={{ .Release.Namespace }}
        - --webhook-config-namespace={{ .Release.Namespace }}
        - --webhook-config-server-port=10250
        - --webhook-config-service-port=443
        - --webhook-config-cert-dir=/var/run/webhook-certificates
        - --metrics-bind-address=:8080
        - --health-bind-address=:8081
        {{- with .Values.gardener.version }}
        - {{ printf "--gardener-version=%s" . | quote }}
        {{- end }}
        {{- if (.Values.gardener.clusterTypes).selfHostedShootCluster }}
        - --self-hosted-shoot-cluster=true
        {{- end }}
        env:
        - {name: IMAGEVECTOR_OVERWRITE, value: /etc/provider-kubevirt/images.yaml}
        ports:
        - {name: webhooks, containerPort: 10250}
        - {name: metrics, containerPort: 8080}
        - {name: health, containerPort: 8081}
        livenessProbe:
          httpGet: {path: /healthz, port: health}
          initialDelaySeconds: 15
        readinessProbe:
          httpGet: {path: /readyz, port: health}
        resources:
          {{- toYaml .Values.resources | nindent 10 }}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        volumeMounts:
        - {name: config, mountPath: /etc/provider-kubevirt, readOnly: true}
        - {name: certificates, mountPath: /var/run/webhook-certificates}
      volumes:
      - name: config
        configMap: {name: {{ include "name" . }}}
      - name: certificates
        emptyDir: {medium: Memory}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "metadata" . | nindent 2 }}
  annotations:
    networking.resources.gardener.cloud/from-world-to-ports: '[{"protocol":"TCP","port":10250}]'
    networking.resources.gardener.cloud/from-all-seed-scrape-targets-allowed-ports: '[{"protocol":"TCP","port":8080}]'
    networking.resources.gardener.cloud/namespace-selectors: '[{"matchLabels":{"kubernetes.io/metadata.name":"garden"}}]'
    networking.resources.gardener.cloud/pod-label-selector-namespace-alias: extensions
spec:
  selector:
    {{- include "labels" . | nindent 4 }}
  ports:
  - {name: webhooks, port: 443, targetPort: 10250}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "labels" . | nindent 6 }}
{{- if .Values.vpa.enabled }}
---
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata:
  {{- include "metadata" . | nindent 2 }}
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "name" . }}}
  updatePolicy: {updateMode: InPlaceOrRecreate}
  resourcePolicy:
    containerPolicies:
    - {containerName: "*", controlledValues: RequestsOnly}
{{- end }}
