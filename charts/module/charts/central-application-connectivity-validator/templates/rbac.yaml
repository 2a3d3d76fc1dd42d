{{ include "module.boundRole" (dict "chart" . "kind" "ClusterRole" "prefix" .Chart.Name) }}
rules:
  - {apiGroups: [applicationconnector.kyma-project.io], resources: [applications], verbs: [get, list, watch]}
