{{- /*
No part-of label: Kyma dashboard wants it on a managed module's extension, where lifecycle-manager adds it,
and ignores a community module's extension that has it.
*/ -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: applicationconnectors.operator.kyma-project.io
  namespace: kyma-system
  labels:
    app.kubernetes.io/name: application-connector-manager
    busola.io/extension: resource
    busola.io/extension-version: "0.5"
    kyma-project.io/module: application-connector
data:
  {{- range $path, $text := .Files.Glob "files/dashboards/kyma/*.yaml" }}
  {{ base $path | trimSuffix ".yaml" }}: {{ toString $text | toJson }}
  {{- else }}
  {{- fail "files/dashboards must link to the project's dashboards folder" }}
  {{- end }}
