{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "manager.metadataWith" (list "metrics" .Values.serviceMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: application-connector-manager
  endpoints:
    - port: http-metrics
{{- end }}
