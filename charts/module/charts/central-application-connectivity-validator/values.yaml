logLevel: info
logFormat: json
# Where events go, over plain HTTP; it may have a port.
eventingPublisherHost: eventing-publisher-proxy.kyma-system
# Whether an AuthorizationPolicy denies the proxy port to all but istio-system.
ingressOnly: false
user: 1000
autoscaling: {minReplicas: 2, maxReplicas: 2, targetCPUUtilization: 80}
resources:
  requests: {cpu: 20m, memory: 64Mi}
  limits: {cpu: 500m, memory: 128Mi}
