{{/* The Secret in istio-system where the agent stores the CA that Istio checks clients against. */}}
{{- define "compass-runtime-agent.clientCA" -}}
{{ .Values.global.istio.credentialName }}-cacert
{{- end }}
