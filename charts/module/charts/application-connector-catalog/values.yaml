enabled: false
# The operator's own image. Empty means this repository at this tag.
image: ""
repository: ghcr.io/kyma-project/application-connector-operator
tag: ""
user: 65532
resources:
  requests: {cpu: 10m, memory: 128Mi}
  limits: {cpu: "1", memory: 384Mi}
