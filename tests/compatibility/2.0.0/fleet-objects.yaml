# From release 2.0.0, by tests/compatibility/record.py. Do not edit.
- apiVersion: fleet.applicationconnector.kyma-project.io/v1alpha1
  kind: ConnectorCluster
  metadata:
    labels: {env: prod}
    name: alpha
  spec: {clusterUID: def5e4e7-f061-4465-b11b-e1ffcdae844c}
  status: {clusterUID: def5e4e7-f061-4465-b11b-e1ffcdae844c, moduleState: Ready, version: 2.0.0}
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
    gate: {key: 95251c2687c6, soakStartedAt: '2026-12-26T07:21:12.286445Z', soaking: c3a9b9045743, wave: 1}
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
    ids: {Application/erp: 189feb05, Secret/erp-login: 189feb05, Setting/appGateway.image: 189feb05, Setting/appGateway.logLevel: 189feb05}
    issuedAt: '2026-12-26T07:21:11.818595Z'
    priority: 5
    removed:
    - {id: 189feb05, item: Application/dropped}
    revision: 44b37b40d402
    secrets: [erp-login]
    settings:
      appGateway: {image: 'example.com/gateway:2', logLevel: debug}
  status:
    appliedRevision: 44b37b40d402
    items:
    - {item: Application/erp, state: Applied}
    - {item: Secret/erp-login, state: Applied}
    - {item: Setting/appGateway.image, state: Applied}
    - {item: Setting/appGateway.logLevel, state: Applied}
    moduleState: Ready
    observedGeneration: 2
    readySince: '2026-12-26T07:21:12Z'
    state: Applied
