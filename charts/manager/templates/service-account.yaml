apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "manager.metadata" "controller-manager" | nindent 2 }}
