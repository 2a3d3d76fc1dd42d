{{/* What the gateway and the validator share. Each defines NAME.ports, a map from number to name. */}}

{{- define "module.proxyPortsAndProbes" -}}
ports:
  {{- range $port, $name := include (print .Chart.Name ".ports") . | fromYaml }}
  - {name: {{ $name }}, containerPort: {{ $port }}, protocol: TCP}
  {{- end }}
readinessProbe:
  httpGet: {path: /v1/health, port: 8081}
  initialDelaySeconds: 5
  periodSeconds: 5
livenessProbe:
  httpGet: {path: /v1/health, port: 8081}
  initialDelaySeconds: 10
  periodSeconds: 10
{{- end }}

{{- define "module.service" -}}
{{ include "module.object" (dict "chart" . "apiVersion" "v1" "kind" "Service" "labels" (dict "application" .Chart.Name)) }}
spec:
  type: ClusterIP
  selector: {{ include "module.selector" . }}
  ports:
    {{- range $port, $name := include (print .Chart.Name ".ports") . | fromYaml }}
    - {name: {{ $name }}, port: {{ $port }}, protocol: TCP}
    {{- end }}
{{- end }}
