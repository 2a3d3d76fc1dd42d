# From release 2.1.0, by tests/compatibility/record.py. Do not edit.
- apiVersion: fleet.applicationconnector.kyma-project.io/v1alpha1
  kind: ConnectorCluster
  metadata:
    labels: {env: prod}
    name: alpha
  spec: {clusterUID: ec183547-5f7c-46f7-8044-31fbeb1b76a7}
  status: {clusterUID: ec183547-5f7c-46f7-8044-31fbeb1b76a7, moduleState: Ready, version: 2.1.0}
- apiVersion: fleet.applicationconnector.kyma-project.io/v1alpha1
  kind: ConnectorPolicy
  metadata:
    finalizers: [fleet.applicationconnector.kyma-project.io/release]
    name: base
    namespace: connector-fleet
  spec:
    applications:
    - name: erp
      spec:
        services:
        - description: Orders
          displayName: Orders
          entries:
          - credentials: {secretName: erp-login, type: Basic}
            targetUrl: https://erp.example.com
            type: API
          id: Orders
          name: Orders
          providerDisplayName: Orders
    clusterSelector:
      matchLabels: {env: prod}
    onRemoval: Delete
    priority: 5
    rollout:
      soak: 0s
      waves:
      - matchExpressions:
        - key: env
          operator: In
          values: [prod]
    secrets: [erp-login]
    settings:
      appGateway: {image: 'example.com/gateway:2', logLevel: debug}
  status:
    clusters: {failed: 0, overridden: 0, ready: 1, selected: 1, silent: 0, updated: 1}
    description: Every selected cluster has this revision, and is Ready.
    gate: {key: 95251c2687c6, soakStartedAt: '2026-12-31T04:42:21.558362Z', soaking: 2c96183637b5, wave: 1}
    observedGeneration: 2
    problems: []
    revision: 44b37b40d402
    state: Complete
- apiVersion: fleet.applicationconnector.kyma-project.io/v1alpha1
  kind: ConnectorAssignment
  metadata: {name: base, namespace: connector-cluster-alpha}
  spec:
    applications:
      erp:
        services:
        - description: Orders
          displayName: Orders
          entries:
          - credentials: {secretName: erp-login, type: Basic}
            targetUrl: https://erp.example.com
            type: API
          id: Orders
          name: Orders
          providerDisplayName: Orders
    ids: {Application/erp: 0f950275, Secret/erp-login: 0f950275, Setting/appGateway.image: 0f950275, Setting/appGateway.logLevel: 0f950275}
    issuedAt: '2026-12-31T04:42:21.330979Z'
    priority: 5
    removed:
    - {id: 0f950275, item: Application/dropped}
    revision: 44b37b40d402
    secrets: [erp-login]
    settings:
      appGateway: {image: 'example.com/gateway:2', logLevel: debug}
  status:
    appliedRevision: 44b37b40d402
    items:
    - {item: Application/erp, reason: It has no error in this cluster., state: Applied}
    - {item: Secret/erp-login, state: Applied}
    - {item: Setting/appGateway.image, state: Applied}
    - {item: Setting/appGateway.logLevel, state: Applied}
    moduleState: Ready
    observedGeneration: 2
    readySince: '2026-12-31T04:42:21Z'
    state: Applied
