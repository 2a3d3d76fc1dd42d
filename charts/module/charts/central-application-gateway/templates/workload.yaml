{{- define "central-application-gateway.ports" -}}
8080: http-proxy
8081: http-api-port
8082: http-proxy-mps
{{- end }}

{{- define "central-application-gateway.container" -}}
args:
  - /app/applicationgateway
  - --proxyPort=8080
  - --externalAPIPort=8081
  - --proxyPortCompass=8082
  - --applicationSecretsNamespace={{ .Release.Namespace }}
  - --requestTimeout={{ int64 .Values.requestTimeoutSeconds }}
  - --proxyTimeout={{ int64 .Values.proxyTimeoutSeconds }}
  - --proxyCacheTTL=120
  - {{ include "module.literal" (print "--logLevel=" .Values.logLevel) }}
{{ include "module.proxyPortsAndProbes" . }}
{{- end }}

{{- define "central-application-gateway.env" }}{}{{ end }}

{{- include "module.workload" . }}
---
{{ include "module.service" . }}
