{{ include "module.boundRole" (dict "chart" . "kind" "ClusterRole" "prefix" .Chart.Name) }}
rules:
  - {apiGroups: [applicationconnector.kyma-project.io], resources: [applications], verbs: [get]}
---
{{ include "module.boundRole" (dict "chart" . "kind" "Role" "prefix" .Chart.Name) }}
rules:
  {{- /* The credentials of external APIs, under whatever names the Applications give. */}}
  - {apiGroups: [""], resources: [secrets], verbs: [get]}
