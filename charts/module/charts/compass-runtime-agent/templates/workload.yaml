{{- /* It has no leader election, so there must never be two. */}}
{{- define "compass-runtime-agent.replicas" -}}
{{ if and .Values.configured .Values.global.domain }}1{{ else }}0{{ end }}
{{- end }}

{{- define "compass-runtime-agent.container" -}}
args: [/app/compass-runtime-agent]
ports:
  - {name: http-health, containerPort: 8090, protocol: TCP}
readinessProbe:
  httpGet: {path: /healthz, port: 8090}
  initialDelaySeconds: 10
  periodSeconds: 2
livenessProbe:
  httpGet: {path: /healthz, port: 8090}
  initialDelaySeconds: 50
  periodSeconds: 10
{{- end }}

{{- define "compass-runtime-agent.env" -}}
APP_AGENT_CONFIGURATION_SECRET: {{ .Release.Namespace }}/compass-agent-configuration
APP_CLUSTER_CERTIFICATES_SECRET: {{ .Release.Namespace }}/cluster-client-certificates
APP_CA_CERTIFICATES_SECRET: {{ include "module.literal" (print "istio-system/" (include "compass-runtime-agent.clientCA" .)) }}
APP_CONTROLLER_SYNC_PERIOD: {{ include "module.literal" .Values.controllerSyncPeriod }}
APP_MINIMAL_COMPASS_SYNC_TIME: {{ include "module.literal" .Values.minimalConfigSyncTime }}
APP_CERT_VALIDITY_RENEWAL_THRESHOLD: {{ include "module.literal" .Values.certValidityRenewalThreshold }}
APP_SKIP_COMPASS_TLS_VERIFY: {{ quote .Values.skipCompassTLSVerify }}
APP_SKIP_APPS_TLS_VERIFY: "false"
APP_QUERY_LOGGING: "false"
APP_METRICS_LOGGING_TIME_INTERVAL: 30m
APP_CENTRAL_GATEWAY_SERVICE_URL: http://central-application-gateway.{{ .Release.Namespace }}.svc.cluster.local:8082
APP_INTEGRATION_NAMESPACE: {{ quote .Release.Namespace }}
APP_HEALTH_PORT: "8090"
{{- with .Values.global.domain }}
APP_RUNTIME_EVENTS_URL: {{ include "module.literal" (print "https://gateway." .) }}
APP_RUNTIME_CONSOLE_URL: {{ include "module.literal" (print "https://console." .) }}
{{- end }}
{{- end }}

{{- include "module.workload" . }}
