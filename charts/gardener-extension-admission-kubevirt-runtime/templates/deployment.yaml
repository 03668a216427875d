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
      app.kubernetes.io/name: {{ include "name" . }}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: {{ include "name" . }}
        networking.gardener.cloud/to-dns: allowed
        networking.gardener.cloud/to-runtime-apiserver: allowed
        networking.resources.gardener.cloud/to-virtual-garden-kube-apiserver-tcp-443: allowed
    spec:
      serviceAccountName: {{ include "name" . }}
      {{- with .Values.gardener.runtimeCluster.priorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: admission
        image: {{ .Values.image | quote }}
        args:
        - --log-level={{ .Values.logLevel }}
        - --leader-election-namespace={{ .Release.Namespace }}
        - --webhook-config-namespace={{ .Release.Namespace }}
        - --webhook-config-server-port=10250
        - --webhook-config-service-port=443
        - --webhook-config-cert-dir=/var/run/webhook-certificates
        {{- if .Values.gardener.virtualCluster.namespace }}
        # The virtual garden has no such Service, but can resolve its name.
        - --webhook-config-mode=url
        - --webhook-config-url={{ include "name" . }}.{{ .Release.Namespace }}
        - --webhook-config-owner-namespace={{ .Values.gardener.virtualCluster.namespace }}
        {{- end }}
        - --metrics-bind-address=:8080
        - --health-bind-address=:8081
        ports:
        - {name: webhooks, containerPort: 10250}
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
        - {name: certificates, mountPath: /var/run/webhook-certificates}
      volumes:
      - name: certificates
        emptyDir: {medium: Memory}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "metadata" . | nindent 2 }}
  annotations:
    {{- if not .Values.gardener.virtualCluster.namespace }}
    networking.resources.gardener.cloud/from-world-to-ports: '[{"protocol":"TCP","port":10250}]'
    {{- end }}
    networking.resources.gardener.cloud/from-all-webhook-targets-allowed-ports: '[{"protocol":"TCP","port":10250}]'
spec:
  selector:
    app.kubernetes.io/name: {{ include "name" . }}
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
      app.kubernetes.io/name: {{ include "name" . }}
