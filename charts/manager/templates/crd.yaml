{{- /* A template, since Helm never upgrades what is in a chart's crds/ folder. */}}
{{- $crd := .Files.Get "files/crds/operator.kyma-project.io_applicationconnectors.yaml" | required "files/crds must link to the project's crds folder" | fromYaml }}
{{- /* Deleted together with the manager, it would wait for ever on the resource's finalizer. */}}
{{- $_ := set $crd.metadata "annotations" (dict "helm.sh/resource-policy" "keep") }}
{{ toYaml $crd }}
