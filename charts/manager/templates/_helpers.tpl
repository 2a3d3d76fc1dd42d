{{/* The metadata of a cluster-scoped object. Takes its name, less the prefix that all share. */}}
{{- define "manager.clusterMetadata" -}}
name: application-connector-{{ . }}
labels:
  app.kubernetes.io/name: application-connector-manager
  kyma-project.io/module: application-connector
{{- end }}

{{/* The same in kyma-system, where the workloads expect each other, whatever the release's namespace. */}}
{{- define "manager.metadata" -}}
{{ include "manager.clusterMetadata" . }}
namespace: kyma-system
{{- end }}

{{/* Binds the manager's account. Takes the binding's name, and the kind and name of the role. */}}
{{- define "manager.binding" -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}Binding
metadata:
  {{- include (ternary "manager.metadata" "manager.clusterMetadata" (eq .kind "Role")) .name | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ .kind }}
  name: application-connector-{{ .role }}
subjects:
  - kind: ServiceAccount
    name: application-connector-controller-manager
    namespace: kyma-system
{{- end }}
