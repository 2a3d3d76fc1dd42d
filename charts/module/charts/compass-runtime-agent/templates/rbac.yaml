{{ include "module.boundRole" (dict "chart" . "kind" "ClusterRole") }}
rules:
  - {apiGroups: [compass.kyma-project.io], resources: [compassconnections], verbs: [get, list, watch, create, update]}
  - {apiGroups: [applicationconnector.kyma-project.io], resources: [applications], verbs: [get, list, create, update, delete]}
  {{- /* For the cluster's size, which it logs now and then. */}}
  - {apiGroups: [""], resources: [nodes, persistentvolumes], verbs: [list]}
  - {apiGroups: [metrics.k8s.io], resources: [nodes], verbs: [list]}
---
{{ include "module.boundRole" (dict "chart" . "kind" "Role") }}
rules:
  {{- /* The credentials of the Applications that it brings from Compass, whose names nobody knows ahead. */}}
  - {apiGroups: [""], resources: [secrets], verbs: [get, create, update, delete]}
---
{{ include "module.boundRole" (dict "chart" . "kind" "Role" "prefix" (print .Chart.Name "-client-cert")) }}
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [cluster-client-certificates], verbs: [get, update]}
{{- if .Values.global.istio.hasNamespace }}
---
{{ include "module.boundRole" (dict "chart" . "kind" "Role" "prefix" (print .Chart.Name "-ca-cert") "namespace" "istio-system") }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ include "module.literal" (include "compass-runtime-agent.clientCA" .) }}]
    verbs: [get, update]
  {{- /* RBAC cannot limit `create` to a name. */}}
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
{{- end }}
