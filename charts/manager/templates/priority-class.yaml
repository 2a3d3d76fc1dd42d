apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  {{- include "manager.clusterMetadata" "priority-class" | nindent 2 }}
# Immutable, so it stays the Go manager's.
value: 2100000
description: Schedules the Application Connector operator ahead of users' workloads.
