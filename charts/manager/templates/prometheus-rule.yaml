{{- if .Values.prometheusRule.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "manager.metadataWith" (list "alerts" .Values.prometheusRule.labels) | nindent 2 }}
spec:
  {{- .Files.Get "files/dashboards/alerts.yaml" | fromYaml | toYaml | nindent 2 }}
{{- end }}
