{{- if and .Values.ingressOnly .Values.global.istio.securityVersion }}
{{- $apiVersion := print "security.istio.io/" .Values.global.istio.securityVersion }}
{{- /* DENY, since no other policy can override it. A caller without mutual TLS has no namespace, so it matches too. */}}
{{ include "module.object" (dict "chart" . "apiVersion" $apiVersion "kind" "AuthorizationPolicy" "name" (print .Chart.Name "-ingress-only")) }}
spec:
  selector:
    matchLabels: {{ include "module.selector" . }}
  action: DENY
  rules:
    - from: [{source: {notNamespaces: [istio-system]}}]
      to: [{operation: {ports: ["8080"]}}]
{{- end }}
