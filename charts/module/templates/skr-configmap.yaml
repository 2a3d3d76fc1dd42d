{{- /* Other Kyma software reads this to recognise a managed cluster. */ -}}
{{ include "module.object" (dict "chart" . "apiVersion" "v1" "kind" "ConfigMap" "name" "skr-configmap") }}
data:
  is-managed-kyma-runtime: "true"
