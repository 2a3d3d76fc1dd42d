{{/*
Any value as one line of YAML. Every value that a user can set goes through here.
toYaml turns U+0085 into a blank and prints nothing for U+007F, and Helm cuts "<no value>" out of what quote
prints. JSON is safe from all three, once the characters that YAML does not take raw are escaped.
*/}}
{{- define "module.literal" -}}
{{- $json := toJson . -}}
{{- range regexFindAll `[\x{7f}-\x{9f}\x{feff}\x{fffe}\x{ffff}]` $json -1 | uniq -}}
{{- $json = replace . (quote . | trimAll `"`) $json -}}
{{- end -}}
{{- $json -}}
{{- end }}

{{/*
The start of a document. Takes: chart, apiVersion, kind, name; optionally namespace and labels.
*/}}
{{- define "module.object" -}}
{{- $clusterScoped := list "ClusterRole" "ClusterRoleBinding" "CustomResourceDefinition" "PriorityClass" -}}
{{- $labels := merge (dict) .chart.Values.global.labels (.labels | default dict) -}}
{{- if not .chart.Chart.IsRoot -}}
{{- $name := .chart.Chart.Name -}}
{{- $labels = merge $labels (dict "app" $name "app.kubernetes.io/name" $name "release" .chart.Chart.Annotations.release) -}}
{{- end -}}
apiVersion: {{ .apiVersion }}
kind: {{ .kind }}
metadata:
  name: {{ .name | default .chart.Chart.Name }}
  {{- if not (has .kind $clusterScoped) }}
  namespace: {{ .namespace | default .chart.Release.Namespace | quote }}
  {{- end }}
  labels: {{ include "module.literal" $labels }}
{{- end }}

{{/*
A role bound to the workload's account; its rules follow the call.
Takes: chart, kind (Role or ClusterRole); optionally namespace, and prefix for the names PREFIX-role and
PREFIX-rolebinding. Without a prefix both are named as the workload.
*/}}
{{- define "module.boundRole" -}}
{{- $role := empty .prefix | ternary .chart.Chart.Name (print .prefix "-role") -}}
{{- $binding := empty .prefix | ternary .chart.Chart.Name (print .prefix "-rolebinding") -}}
{{- $object := dict "chart" .chart "apiVersion" "rbac.authorization.k8s.io/v1" "namespace" .namespace -}}
{{ include "module.object" (merge (dict "kind" (print .kind "Binding") "name" $binding) $object) }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ .kind }}, name: {{ $role }}}
subjects:
  - {kind: ServiceAccount, name: {{ .chart.Chart.Name }}, namespace: {{ quote .chart.Release.Namespace }}}
---
{{ include "module.object" (merge (dict "kind" .kind "name" $role) $object) }}
{{- end }}
