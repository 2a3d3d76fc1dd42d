{{/* A NetworkPolicy; its rules follow the call. Takes a list: chart, name, Ingress or Egress, the pods' apps. */}}
{{- define "module.policy" -}}
{{- $apps := slice . 3 -}}
{{ include "module.object" (dict "chart" (first .) "apiVersion" "networking.k8s.io/v1" "kind" "NetworkPolicy" "name" (print "kyma-project.io--acm-" (index . 1))) }}
spec:
  podSelector:
    {{- if rest $apps }}
    matchExpressions:
      - {key: app, operator: In, values: {{ toJson $apps }}}
    {{- else }}
    matchLabels: {app: {{ first $apps }}}
    {{- end }}
  policyTypes: [{{ index . 2 }}]
  {{ index . 2 | lower }}:
{{- end }}

{{/* The pods with one label in one namespace. Takes a list: namespace, key, value. */}}
{{- define "module.peer" -}}
{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: {{ first . | quote }}}}, podSelector: {matchLabels: { {{- index . 1 }}: {{ last . }}}}}
{{- end }}

{{/* Any IPv6 address but link-local ones and the metadata services of AWS, Google Cloud and Oracle Cloud. */}}
{{- define "module.anyIPv6" -}}
ipBlock: {cidr: "::/0", except: ["fe80::/10", "fd00:ec2::254/128", "fd00:ec2::23/128", "fd20:ce::254/128", "fd00:c1::a9fe:a9fe/128"]}
{{- end }}
