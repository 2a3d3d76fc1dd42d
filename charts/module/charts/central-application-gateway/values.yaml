# The deadline of a call to an external API. Zero would fail every call at once.
proxyTimeoutSeconds: 10
# The deadline for reading a request; zero for none.
requestTimeoutSeconds: 10
# How long each of the three caches keeps an entry; zero for the gateway's own defaults.
cacheTTLSeconds: 0
# The configMapName and key of CAs to trust beside those of the image.
trustedCAs: {}
logLevel: info
user: 1000
autoscaling: {minReplicas: 2, maxReplicas: 2, targetCPUUtilization: 80}
resources:
  requests: {cpu: 20m, memory: 64Mi}
  limits: {cpu: 500m, memory: 128Mi}
