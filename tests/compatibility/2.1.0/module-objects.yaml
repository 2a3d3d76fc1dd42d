# From release 2.1.0, by tests/compatibility/record.py. Do not edit.
- apiVersion: operator.kyma-project.io/v1alpha1
  kind: ApplicationConnector
  metadata:
    annotations: {application-connector.kyma-project.io/reconcile-now: 0d47054ebd9347eaab39fc77e7866fd1}
    finalizers: [application-connector-manager.kyma-project.io/deletion-hook]
    name: applicationconnector-sample
    namespace: kyma-system
  spec:
    additionalDomains: [example.org]
    appConnValidator:
      autoscaling: {maxReplicas: 3, minReplicas: 1, targetCPUUtilization: 70}
      env:
      - {name: PLAIN, value: '1'}
      - name: SECRET
        valueFrom:
          secretKeyRef: {key: url, name: proxy, optional: true}
      - name: CONFIG
        valueFrom:
          configMapKeyRef: {key: hosts, name: proxy, optional: true}
      - name: POD
        valueFrom:
          fieldRef: {fieldPath: metadata.name}
      - name: MEMORY
        valueFrom:
          resourceFieldRef: {divisor: 1Mi, resource: limits.memory}
      eventingPublisherHost: publisher.events:8080
      image: example.com/workload:1
      ingressOnly: true
      logFormat: text
      logLevel: warn
      nodeSelector: {pool: integration}
      podAnnotations: {example.com/note: hello}
      podLabels: {team: sales}
      resources:
        limits: {cpu: 1, ephemeral-storage: 2Gi, memory: 1Gi}
        requests: {cpu: 100m, ephemeral-storage: 1Gi, memory: 64Mi}
      tolerations:
      - {effect: NoExecute, key: pool, operator: Equal, tolerationSeconds: 30, value: a}
    appGateway:
      autoscaling: {maxReplicas: 3, minReplicas: 1, targetCPUUtilization: 70}
      cacheTTL: 30s
      env:
      - {name: PLAIN, value: '1'}
      - name: SECRET
        valueFrom:
          secretKeyRef: {key: url, name: proxy, optional: true}
      - name: CONFIG
        valueFrom:
          configMapKeyRef: {key: hosts, name: proxy, optional: true}
      - name: POD
        valueFrom:
          fieldRef: {fieldPath: metadata.name}
      - name: MEMORY
        valueFrom:
          resourceFieldRef: {divisor: 1Mi, resource: limits.memory}
      image: example.com/workload:1
      logLevel: warn
      nodeSelector: {pool: integration}
      podAnnotations: {example.com/note: hello}
      podLabels: {team: sales}
      proxyTimeout: 2m
      requestTimeout: 0s
      resources:
        limits: {cpu: 1, ephemeral-storage: 2Gi, memory: 1Gi}
        requests: {cpu: 100m, ephemeral-storage: 1Gi, memory: 64Mi}
      tolerations:
      - {effect: NoExecute, key: pool, operator: Equal, tolerationSeconds: 30, value: a}
      trustedCAs: {configMapName: cas, key: all.pem}
    catalog: {enabled: true}
    clientTrust:
      secretNames: [corporate-ca]
    deletionPolicy: Keep
    domainName: example.com
    images:
      pullSecrets: [regcred]
      registry: mirror.example.com/kyma
    networkPoliciesEnabled: true
    patches:
    - operations:
      - {op: add, path: /spec/revisionHistoryLimit, value: 3}
      - {from: /spec/revisionHistoryLimit, op: copy, path: /spec/minReadySeconds}
      target: {kind: Deployment, name: central-application-gateway}
    rollout: {onFailure: Rollback, paused: false}
    runtimeAgent:
      certValidityRenewalThreshold: '0.5'
      controllerSyncPeriod: 1m
      env:
      - {name: PLAIN, value: '1'}
      - name: SECRET
        valueFrom:
          secretKeyRef: {key: url, name: proxy, optional: true}
      - name: CONFIG
        valueFrom:
          configMapKeyRef: {key: hosts, name: proxy, optional: true}
      - name: POD
        valueFrom:
          fieldRef: {fieldPath: metadata.name}
      - name: MEMORY
        valueFrom:
          resourceFieldRef: {divisor: 1Mi, resource: limits.memory}
      image: example.com/workload:1
      minimalConfigSyncTime: 20s
      nodeSelector: {pool: integration}
      podAnnotations: {example.com/note: hello}
      podLabels: {team: sales}
      resources:
        limits: {cpu: 1, ephemeral-storage: 2Gi, memory: 1Gi}
        requests: {cpu: 100m, ephemeral-storage: 1Gi, memory: 64Mi}
      skipCompassTLSVerify: false
      tolerations:
      - {effect: NoExecute, key: pool, operator: Equal, tolerationSeconds: 30, value: a}
    suspend: false
    tls:
      issuerRef: {group: cert.gardener.cloud, kind: Issuer, name: ours, namespace: a}
      minVersion: '1.3'
  status:
    additionalHosts: [gateway.example.org]
    applications:
      failing: 0
      problems: []
      total: 0
    catalogURL: http://application-connector-catalog.kyma-system.svc.cluster.local:8080
    components:
    - {desired: 2, image: 'example.com/workload:1', name: central-application-gateway, ready: 2, updated: 2}
    - {desired: 2, image: 'example.com/workload:1', name: central-application-connectivity-validator, ready: 2,
      updated: 2}
    - {desired: 1, image: 'example.com/workload:1', name: compass-runtime-agent, ready: 1, updated: 1}
    - {desired: 1, image: 'ghcr.io/kyma-project/application-connector-operator:2.1.0', name: application-connector-catalog,
      ready: 1, updated: 1}
    conditions:
    - {lastTransitionTime: '2026-12-31T04:42:08Z', message: The module is rolled out and serving., observedGeneration: 2,
      reason: Ready, status: 'True', type: Ready}
    - {lastTransitionTime: '2026-12-31T04:42:08Z', message: Every object is applied and rolled out., observedGeneration: 2,
      reason: Verified, status: 'True', type: Installed}
    - {lastTransitionTime: '2026-12-31T04:42:01Z', message: Istio serves networking.istio.io/v1., observedGeneration: 2,
      reason: Ready, status: 'True', type: IstioReady}
    - {lastTransitionTime: '2026-12-31T04:42:06Z', message: The domain example.com is from the spec., observedGeneration: 2,
      reason: Ready, status: 'True', type: DomainReady}
    - {lastTransitionTime: '2026-12-31T04:42:03Z', message: 'Secret istio-system/application-connector-gateway-tls
        covers gateway.example.com until 2027-03-31 04:41 UTC.', observedGeneration: 2, reason: Ready, status: 'True',
      type: CertificateReady}
    - {lastTransitionTime: '2026-12-31T04:42:08Z', message: Deployment kyma-system/central-application-gateway is
        rolled out., observedGeneration: 2, reason: Ready, status: 'True', type: GatewayReady}
    - {lastTransitionTime: '2026-12-31T04:42:03Z', message: Deployment kyma-system/central-application-connectivity-validator
        is rolled out., observedGeneration: 2, reason: Ready, status: 'True', type: ValidatorReady}
    - {lastTransitionTime: '2026-12-31T04:42:06Z', message: Deployment kyma-system/compass-runtime-agent is rolled
        out., observedGeneration: 2, reason: Ready, status: 'True', type: RuntimeAgentReady}
    - {lastTransitionTime: '2026-12-31T04:42:06Z', message: Deployment kyma-system/application-connector-catalog
        is rolled out., observedGeneration: 2, reason: Ready, status: 'True', type: CatalogReady}
    - {lastTransitionTime: '2026-12-31T04:42:03Z', message: Secret istio-system/application-connector-trust-cacert
        trusts the CA in corporate-ca., observedGeneration: 2, reason: Ready, status: 'True', type: ClientCAReady}
    - {lastTransitionTime: '2026-12-31T04:42:02Z', message: The runtime agent has not reported on Compass yet.,
      observedGeneration: 2, reason: Connecting, status: Unknown, type: CompassConnected}
    - {lastTransitionTime: '2026-12-31T04:42:01Z', message: There are no Applications., observedGeneration: 2, reason: Ready,
      status: 'True', type: ApplicationsReady}
    description: The module is rolled out and serving.
    domainName: example.com
    gatewayURL: https://gateway.example.com
    history:
    - {appliedAt: '2026-12-31T04:42:06Z', generation: 2, outcome: Ready, reason: Ready, revision: f2a026506489,
      version: 2.1.0}
    - {appliedAt: '2026-12-31T04:42:06Z', generation: 2, outcome: Processing, reason: DomainNotCovered, revision: dfa0aabf8863,
      version: 2.1.0}
    - {appliedAt: '2026-12-31T04:42:06Z', generation: 2, outcome: Processing, reason: DomainNotCovered, revision: 03e86922cfb5,
      version: 2.1.0}
    - {appliedAt: '2026-12-31T04:42:03Z', generation: 2, outcome: Processing, reason: DomainMoving, revision: 152f0e25bb6e,
      version: 2.1.0}
    - {appliedAt: '2026-12-31T04:42:03Z', generation: 2, outcome: Processing, reason: DomainMoving, revision: 7ce5735c26e3,
      version: 2.1.0}
    lastHandledReconcileNow: 0d47054ebd9347eaab39fc77e7866fd1
    observedGeneration: 2
    served: 'True'
    state: Ready
    tls: {notAfter: '2027-03-31T04:41:06Z', secretName: application-connector-gateway-tls, source: Gardener}
    version: 2.1.0
- apiVersion: applicationconnector.kyma-project.io/v1alpha1
  kind: Application
  metadata: {name: erp}
  spec:
    accessLabel: text
    compassMetadata:
      applicationId: text
      authentication:
        clientIds: [text]
    description: text
    displayName: text
    encodeUrl: true
    group: text
    labels: {key: text}
    longDescription: text
    providerDisplayName: text
    services:
    - authCreateParameterSchema: text
      description: text
      displayName: text
      entries:
      - accessLabel: text
        apiType: text
        centralGatewayUrl: text
        credentials:
          authenticationUrl: text
          csrfInfo: {tokenEndpointURL: text}
          secretName: text
          type: text
        gatewayUrl: text
        id: text
        name: text
        requestParametersSecretName: text
        specificationUrl: text
        targetUrl: text
        type: API
      id: text
      identifier: text
      labels: {key: text}
      longDescription: text
      name: text
      providerDisplayName: text
      tags: [text]
    skipInstallation: true
    skipVerify: true
    tags: [text]
    tenant: text
  status:
    installationStatus: {description: text, status: text}
- apiVersion: compass.kyma-project.io/v1alpha1
  kind: CompassConnection
  metadata: {name: sample}
  spec:
    managementInfo: {connectorUrl: text, directorUrl: text}
    refreshCredentialsNow: true
    resyncNow: true
  status:
    connectionState: text
    connectionStatus:
      certificateStatus: {acquired: '2026-01-01T00:00:00Z', notAfter: '2026-01-01T00:00:00Z', notBefore: '2026-01-01T00:00:00Z'}
      error: text
      established: '2026-01-01T00:00:00Z'
      lastSuccess: '2026-01-01T00:00:00Z'
      lastSync: '2026-01-01T00:00:00Z'
      renewed: '2026-01-01T00:00:00Z'
    synchronizationStatus: {error: text, lastAttempt: '2026-01-01T00:00:00Z', lastSuccessfulApplication: '2026-01-01T00:00:00Z',
      lastSuccessfulFetch: '2026-01-01T00:00:00Z'}
