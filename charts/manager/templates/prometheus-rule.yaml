{{- if .Values.prometheusRule.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "manager.metadataWith" (list "alerts" .Values.prometheusRule.labels) | nindent 2 }}
spec:
  {{- $absolute := printf "runbook_url: %s/" (trimSuffix "/" .Values.runbookBaseURL) }}
  {{- .Files.Get "files/dashboards/alerts.yaml" | replace "runbook_url: " $absolute | fromYaml | toYaml | nindent 2 }}
{{- end }}
