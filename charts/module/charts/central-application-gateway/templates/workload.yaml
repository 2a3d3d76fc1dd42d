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
  - --proxyCacheTTL={{ int64 .Values.cacheTTLSeconds | default 120 }}
  - {{ include "module.literal" (print "--logLevel=" .Values.logLevel) }}
{{ include "module.proxyPortsAndProbes" . }}
{{- if .Values.trustedCAs }}
volumeMounts:
  - {name: trusted-cas, mountPath: /etc/trusted-cas, readOnly: true}
{{- end }}
{{- end }}

{{- /* Go trusts every file in the folders of SSL_CERT_DIR. The image has the public CAs in the first. */}}
{{- define "central-application-gateway.env" -}}
{{- if .Values.trustedCAs }}
SSL_CERT_DIR: /etc/ssl/certs:/etc/trusted-cas
{{- end }}
{{- with int64 .Values.cacheTTLSeconds }}
ACM_GATEWAY_APPCACHE_RETENTION: {{ . }}s
ACM_GATEWAY_SECRETCACHE_RETENTION: {{ . }}s
{{- end }}
{{- end }}

{{- include "module.workload" . }}
---
{{ include "module.service" . }}
