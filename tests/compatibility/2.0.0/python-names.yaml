# From release 2.0.0, by tests/compatibility/record.py. Do not edit.
application_connector:
  __version__: value
application_connector.cli.main:
  main: def ()
application_connector.api.certificates:
  Metadata: class (*, name, namespace, labels)
  Metadata.name: value
  Metadata.namespace: value
  Metadata.labels: value
  Metadata.model_config: value
  Metadata.to_wire: def ()
  CertManagerIssuerRef: class (*, name, kind=..., group=...)
  CertManagerIssuerRef.name: value
  CertManagerIssuerRef.kind: value
  CertManagerIssuerRef.group: value
  CertManagerIssuerRef.model_config: value
  CertManagerIssuerRef.to_wire: def ()
  PrivateKey: class (*, rotationPolicy)
  PrivateKey.rotation_policy: value
  PrivateKey.model_config: value
  PrivateKey.to_wire: def ()
  SecretTemplate: class (*, labels)
  SecretTemplate.labels: value
  SecretTemplate.model_config: value
  SecretTemplate.to_wire: def ()
  CertManagerCertificateSpec: class (*, secretName, secretTemplate, issuerRef, privateKey, dnsNames=..., commonName=...,
    isCA=..., duration=...)
  CertManagerCertificateSpec.secret_name: value
  CertManagerCertificateSpec.secret_template: value
  CertManagerCertificateSpec.issuer_ref: value
  CertManagerCertificateSpec.private_key: value
  CertManagerCertificateSpec.dns_names: value
  CertManagerCertificateSpec.common_name: value
  CertManagerCertificateSpec.is_ca: value
  CertManagerCertificateSpec.duration: value
  CertManagerCertificateSpec.model_config: value
  CertManagerCertificateSpec.to_wire: def ()
  CertManagerCertificate: class (*, apiVersion=..., kind=..., metadata, spec)
  CertManagerCertificate.api_version: value
  CertManagerCertificate.kind: value
  CertManagerCertificate.metadata: value
  CertManagerCertificate.spec: value
  CertManagerCertificate.model_config: value
  CertManagerCertificate.to_wire: def ()
  SelfSignedIssuerSpec: class (*, selfSigned=...)
  SelfSignedIssuerSpec.self_signed: value
  SelfSignedIssuerSpec.model_config: value
  SelfSignedIssuerSpec.to_wire: def ()
  SigningSecret: class (*, secretName)
  SigningSecret.secret_name: value
  SigningSecret.model_config: value
  SigningSecret.to_wire: def ()
  CAIssuerSpec: class (*, ca)
  CAIssuerSpec.ca: value
  CAIssuerSpec.model_config: value
  CAIssuerSpec.to_wire: def ()
  CertManagerIssuer: class (*, apiVersion=..., kind=..., metadata, spec)
  CertManagerIssuer.api_version: value
  CertManagerIssuer.kind: value
  CertManagerIssuer.metadata: value
  CertManagerIssuer.spec: value
  CertManagerIssuer.model_config: value
  CertManagerIssuer.to_wire: def ()
  GardenerIssuerRef: class (*, name, namespace=...)
  GardenerIssuerRef.name: value
  GardenerIssuerRef.namespace: value
  GardenerIssuerRef.model_config: value
  GardenerIssuerRef.to_wire: def ()
  GardenerCertificateSpec: class (*, secretName, secretLabels, dnsNames, issuerRef=...)
  GardenerCertificateSpec.secret_name: value
  GardenerCertificateSpec.secret_labels: value
  GardenerCertificateSpec.dns_names: value
  GardenerCertificateSpec.issuer_ref: value
  GardenerCertificateSpec.model_config: value
  GardenerCertificateSpec.to_wire: def ()
  GardenerCertificate: class (*, apiVersion=..., kind=..., metadata, spec)
  GardenerCertificate.api_version: value
  GardenerCertificate.kind: value
  GardenerCertificate.metadata: value
  GardenerCertificate.spec: value
  GardenerCertificate.model_config: value
  GardenerCertificate.to_wire: def ()
application_connector.api.crd:
  FILE_NAME: value
  ApplicationConnector: class (*, spec=..., status=...)
  ApplicationConnector.spec: value
  ApplicationConnector.status: value
  ApplicationConnector.model_config: value
  ApplicationConnector.to_wire: def ()
  custom_resource_definition: def ()
application_connector.api.domains:
  clean_domain: def (text)
  OptionalDomain: value
application_connector.api.durations:
  whole_seconds: def (text)
  Duration: value
  DurationOrZero: value
application_connector.api.environment:
  VariableName: value
  Key: value
  FieldPath: value
  KeyRef: class (*, name, key, optional=...)
  KeyRef.name: value
  KeyRef.key: value
  KeyRef.optional: value
  KeyRef.model_config: value
  KeyRef.rules: value
  KeyRef.to_wire: def ()
  FieldRef: class (*, fieldPath, apiVersion=...)
  FieldRef.field_path: value
  FieldRef.api_version: value
  FieldRef.model_config: value
  FieldRef.rules: value
  FieldRef.to_wire: def ()
  ResourceFieldRef: class (*, resource, divisor=...)
  ResourceFieldRef.resource: value
  ResourceFieldRef.divisor: value
  ResourceFieldRef.rules: value
  ResourceFieldRef.model_config: value
  ResourceFieldRef.to_wire: def ()
  ValueFrom: class (*, secretKeyRef=..., configMapKeyRef=..., fieldRef=..., resourceFieldRef=...)
  ValueFrom.secret_key_ref: value
  ValueFrom.config_map_key_ref: value
  ValueFrom.field_ref: value
  ValueFrom.resource_field_ref: value
  ValueFrom.rules: value
  ValueFrom.model_config: value
  ValueFrom.to_wire: def ()
  Variable: class (*, name, value=..., valueFrom=...)
  Variable.name: value
  Variable.value: value
  Variable.value_from: value
  Variable.rules: value
  Variable.model_config: value
  Variable.to_wire: def ()
  Variables: value
  not_setting: def (*derived, remedy)
application_connector.api.identifiers:
  OBJECT_NAME: value
  NAMESPACE_NAME: value
  ObjectName: value
  LabelValue: value
  Host: value
  Registry: value
  Image: value
  is_label_key: def (text)
  cel_is_label_key: def (text)
application_connector.api.mistakes:
  explain: def (error, model, root=...)
  closest: def (word, known)
  shown: def (value)
application_connector.api.model:
  Model: class ()
  Model.model_config: value
  Model.to_wire: def ()
application_connector.api.names:
  GROUP: value
  VERSION: value
  KIND: value
  PLURAL: value
  DEFAULT_RESOURCE: value
  MODULE: value
  NAMESPACE: value
  ISTIO_NAMESPACE: value
  FIELD_MANAGER: value
  FINALIZER: value
  LEASE: value
  MANAGER: value
  INVENTORY: value
  ISTIO_ACCESS: value
  OWNER_LABELS: value
  RECONCILE_ANNOTATION: value
  MESH_ANNOTATION: value
  SIDECAR_LABEL: value
  APP_ARMOR_ANNOTATION: value
  GATEWAY: value
  VALIDATOR: value
  RUNTIME_AGENT: value
  WORKLOADS: value
  CATALOG: value
  CATALOG_URL: value
  EVENTING_PUBLISHER: value
  ISTIO_GATEWAY: value
  API_SERVER_POLICY: value
  AGENT_CONFIGURATION_SECRET: value
  AGENT_CERTIFICATES_SECRET: value
  COMPASS_CONNECTION: value
  CERTIFICATE: value
  ISSUED_SECRET: value
  SERVED_SECRET: value
  KYMA_SECRET: value
  SELF_SIGNED_ISSUER: value
  OWN_CA: value
  CLIENT_CA_SUFFIX: value
  gateway_host: def (domain)
  client_ca_secret: def (credential_name)
application_connector.api.openapi:
  Schema: value
  STORED_DEFAULT: value
  structural_schema: def (model)
  full_schema: def (model)
  fields: def (schema, path)
application_connector.api.patches:
  PatchableKind: value
  Pointer: value
  Target: class (*, kind, name)
  Target.kind: value
  Target.name: value
  Target.model_config: value
  Target.rules: value
  Target.to_wire: def ()
  Operation: class (*, op, path, from_=..., value=...)
  Operation.op: value
  Operation.path: value
  Operation.from_: value
  Operation.value: value
  Operation.rules: value
  Operation.model_config: value
  Operation.to_wire: def ()
  Patch: class (*, target, operations)
  Patch.target: value
  Patch.operations: value
  Patch.model_config: value
  Patch.rules: value
  Patch.to_wire: def ()
application_connector.api.pods:
  Labels: value
  Annotations: value
  TaintKey: value
  Toleration: class (*, key=..., operator=..., value=..., effect=..., tolerationSeconds=...)
  Toleration.key: value
  Toleration.operator: value
  Toleration.value: value
  Toleration.effect: value
  Toleration.toleration_seconds: value
  Toleration.rules: value
  Toleration.model_config: value
  Toleration.to_wire: def ()
  Workload: class (*, image=..., resources=..., nodeSelector=..., tolerations=..., podLabels=..., podAnnotations=...,
    env=...)
  Workload.image: value
  Workload.resources: value
  Workload.node_selector: value
  Workload.tolerations: value
  Workload.pod_labels: value
  Workload.pod_annotations: value
  Workload.env: value
  Workload.model_config: value
  Workload.rules: value
  Workload.to_wire: def ()
  Images: class (*, registry=..., pullSecrets=...)
  Images.registry: value
  Images.pull_secrets: value
  Images.model_config: value
  Images.rules: value
  Images.to_wire: def ()
application_connector.api.reasons:
  State: enum
  State.READY: member Ready
  State.PROCESSING: member Processing
  State.ERROR: member Error
  State.WARNING: member Warning
  State.DELETING: member Deleting
  ConditionType: enum
  ConditionType.READY: member Ready
  ConditionType.INSTALLED: member Installed
  ConditionType.ISTIO: member IstioReady
  ConditionType.DOMAIN: member DomainReady
  ConditionType.CERTIFICATE: member CertificateReady
  ConditionType.GATEWAY: member GatewayReady
  ConditionType.VALIDATOR: member ValidatorReady
  ConditionType.RUNTIME_AGENT: member RuntimeAgentReady
  ConditionType.CATALOG: member CatalogReady
  ConditionType.CLIENT_CA: member ClientCAReady
  ConditionType.COMPASS: member CompassConnected
  Reason: enum
  Reason.READY: member Ready
  Reason.INVALID_SPEC: member InvalidSpec
  Reason.DUPLICATE: member Duplicate
  Reason.SUSPENDED: member Suspended
  Reason.DELETION_BLOCKED: member DeletionBlocked
  Reason.READ_FAILED: member ReadFailed
  Reason.CONTESTED: member Contested
  Reason.INITIALIZED: member Initialized
  Reason.VERIFICATION: member Verification
  Reason.VERIFIED: member Verified
  Reason.APPLY_FAILED: member ApplyObjError
  Reason.VERIFICATION_FAILED: member VerificationErr
  Reason.OPTIONAL_OBJECTS_FAILED: member OptionalManifestsReconciliationErr
  Reason.DELETION: member Deletion
  Reason.DELETION_FAILED: member DeletionErr
  Reason.ISTIO_MISSING: member IstioMissing
  Reason.DOMAIN_MISSING: member DomainMissing
  Reason.DOMAIN_INVALID: member DomainInvalid
  Reason.ISSUING: member Issuing
  Reason.ISSUANCE_FAILED: member IssuanceFailed
  Reason.SECRET_MISSING: member SecretMissing
  Reason.SECRET_INVALID: member SecretInvalid
  Reason.HOST_MISMATCH: member HostMismatch
  Reason.EXPIRED: member Expired
  Reason.EXPIRING: member Expiring
  Reason.NO_CERTIFICATE_PROVIDER: member NoCertificateProvider
  Reason.ROLLING_OUT: member RollingOut
  Reason.ROLLOUT_FAILED: member RolloutFailed
  Reason.NOT_CONFIGURED: member NotConfigured
  Reason.CLIENT_CA_MISSING: member ClientCAMissing
  Reason.CLIENT_CA_CONFLICT: member ClientCAConflict
  Reason.CONNECTING: member Connecting
  Reason.CONNECTED: member Connected
  Reason.SYNCHRONIZED: member Synchronized
  Reason.CONNECTION_FAILED: member ConnectionFailed
  Reason.MAINTENANCE_FAILED: member ConnectionMaintenanceFailed
  Reason.SYNCHRONIZATION_FAILED: member SynchronizationFailed
  Reason.APPLICATION_FAILED: member ResourceApplicationFailed
  Reason.METADATA_UPDATE_FAILED: member MetadataUpdateFailed
  CertificateSource: enum
  CertificateSource.SECRET: member Secret
  CertificateSource.CERT_MANAGER: member CertManager
  CertificateSource.GARDENER: member Gardener
  CertificateSource.KYMA: member Kyma
application_connector.api.routing:
  SERVICE_PORT: value
  ENTRY_PORT: value
  normalise: def (name)
  API: class (application, service, entry)
  API.application: value
  API.service: value
  API.entry: value
  API.path: def (port)
  apis_of: def (application)
  routes: def (apis, port)
application_connector.api.rules:
  VALIDATIONS: value
  Rule: class (message, cel, holds)
  Rule.message: value
  Rule.cel: value
  Rule.holds: value
  Rule.matching: def (pattern, message)
  Rule.between: def (least, most, example)
  Rule.check: def (value)
  Rule.add_to: def (schema)
  cel_matches: def (pattern)
  Block: class ()
  Block.model_config: value
  Block.rules: value
  Block.to_wire: def ()
application_connector.api.sizing:
  amount: def (quantity)
  Cores: value
  Bytes: value
  Amounts: class (*, cpu=..., memory=..., ephemeral_storage=...)
  Amounts.cpu: value
  Amounts.memory: value
  Amounts.ephemeral_storage: value
  Amounts.model_config: value
  Amounts.rules: value
  Amounts.to_wire: def ()
  Resources: class (*, requests=..., limits=...)
  Resources.requests: value
  Resources.limits: value
  Resources.rules: value
  Resources.model_config: value
  Resources.to_wire: def ()
  Replicas: value
  Autoscaling: class (*, minReplicas=..., maxReplicas=..., targetCPUUtilization=...)
  Autoscaling.min_replicas: value
  Autoscaling.max_replicas: value
  Autoscaling.target_cpu_utilization: value
  Autoscaling.rules: value
  Autoscaling.fewest: value
  Autoscaling.most: value
  Autoscaling.model_config: value
  Autoscaling.to_wire: def ()
application_connector.api.spec:
  LogLevel: value
  Share: value
  DeletionPolicy: enum
  DeletionPolicy.BLOCK: member Block
  DeletionPolicy.KEEP: member Keep
  DeletionPolicy.PURGE: member Purge
  AppGateway: class (*, image=..., resources=..., nodeSelector=..., tolerations=..., podLabels=..., podAnnotations=...,
    env=..., proxyTimeout=..., requestTimeout=..., logLevel=..., autoscaling=...)
  AppGateway.proxy_timeout: value
  AppGateway.request_timeout: value
  AppGateway.log_level: value
  AppGateway.autoscaling: value
  AppGateway.image: value
  AppGateway.resources: value
  AppGateway.node_selector: value
  AppGateway.tolerations: value
  AppGateway.pod_labels: value
  AppGateway.pod_annotations: value
  AppGateway.env: value
  AppGateway.model_config: value
  AppGateway.rules: value
  AppGateway.to_wire: def ()
  AppConnValidator: class (*, image=..., resources=..., nodeSelector=..., tolerations=..., podLabels=..., podAnnotations=...,
    env=..., logLevel=..., logFormat=..., eventingPublisherHost=..., autoscaling=...)
  AppConnValidator.log_level: value
  AppConnValidator.log_format: value
  AppConnValidator.eventing_publisher_host: value
  AppConnValidator.autoscaling: value
  AppConnValidator.rules: value
  AppConnValidator.image: value
  AppConnValidator.resources: value
  AppConnValidator.node_selector: value
  AppConnValidator.tolerations: value
  AppConnValidator.pod_labels: value
  AppConnValidator.pod_annotations: value
  AppConnValidator.env: value
  AppConnValidator.model_config: value
  AppConnValidator.to_wire: def ()
  RuntimeAgent: class (*, image=..., resources=..., nodeSelector=..., tolerations=..., podLabels=..., podAnnotations=...,
    env=..., controllerSyncPeriod=..., minimalConfigSyncTime=..., certValidityRenewalThreshold=..., skipCompassTLSVerify=...)
  RuntimeAgent.controller_sync_period: value
  RuntimeAgent.minimal_config_sync_time: value
  RuntimeAgent.cert_validity_renewal_threshold: value
  RuntimeAgent.skip_compass_tls_verify: value
  RuntimeAgent.rules: value
  RuntimeAgent.image: value
  RuntimeAgent.resources: value
  RuntimeAgent.node_selector: value
  RuntimeAgent.tolerations: value
  RuntimeAgent.pod_labels: value
  RuntimeAgent.pod_annotations: value
  RuntimeAgent.env: value
  RuntimeAgent.model_config: value
  RuntimeAgent.to_wire: def ()
  Catalog: class (*, enabled=...)
  Catalog.enabled: value
  Catalog.model_config: value
  Catalog.rules: value
  Catalog.to_wire: def ()
  Spec: class (*, domainName=..., tls=..., networkPoliciesEnabled=..., deletionPolicy=..., suspend=..., images=...,
    appGateway=..., appConnValidator=..., runtimeAgent=..., catalog=..., patches=...)
  Spec.domain_name: value
  Spec.tls: value
  Spec.network_policies_enabled: value
  Spec.deletion_policy: value
  Spec.suspend: value
  Spec.images: value
  Spec.app_gateway: value
  Spec.app_conn_validator: value
  Spec.runtime_agent: value
  Spec.catalog: value
  Spec.patches: value
  Spec.model_config: value
  Spec.rules: value
  Spec.to_wire: def ()
  InvalidSpecError: class (*args)
  parse_spec: def (raw)
application_connector.api.status:
  Condition: class (*, type, status, reason, message, lastTransitionTime, observedGeneration=...)
  Condition.type: value
  Condition.status: value
  Condition.reason: value
  Condition.message: value
  Condition.last_transition_time: value
  Condition.observed_generation: value
  Condition.model_config: value
  Condition.to_wire: def ()
  TLSStatus: class (*, secretName, source=..., notAfter=...)
  TLSStatus.secret_name: value
  TLSStatus.source: value
  TLSStatus.not_after: value
  TLSStatus.model_config: value
  TLSStatus.to_wire: def ()
  Component: class (*, name, image, ready, desired)
  Component.name: value
  Component.image: value
  Component.ready: value
  Component.desired: value
  Component.model_config: value
  Component.to_wire: def ()
  Revision: class (*, revision, generation, version, appliedAt, outcome, reason)
  Revision.revision: value
  Revision.generation: value
  Revision.version: value
  Revision.applied_at: value
  Revision.outcome: value
  Revision.reason: value
  Revision.model_config: value
  Revision.to_wire: def ()
  Status: class (*, state, served, description=..., observedGeneration=..., version=..., domainName=..., gatewayURL=...,
    catalogURL=..., tls=..., components=..., history=..., lastHandledReconcileNow=..., conditions=...)
  Status.state: value
  Status.served: value
  Status.description: value
  Status.observed_generation: value
  Status.version: value
  Status.domain_name: value
  Status.gateway_url: value
  Status.catalog_url: value
  Status.tls: value
  Status.components: value
  Status.history: value
  Status.last_handled_reconcile_now: value
  Status.conditions: value
  Status.model_config: value
  Status.to_wire: def ()
application_connector.api.tls:
  IssuerName: value
  NamespaceName: value
  ServerSecretName: value
  IssuerRef: class (*, name, kind=..., group=..., namespace=...)
  IssuerRef.name: value
  IssuerRef.kind: value
  IssuerRef.group: value
  IssuerRef.namespace: value
  IssuerRef.rules: value
  IssuerRef.source: value
  IssuerRef.model_config: value
  IssuerRef.to_wire: def ()
  TLS: class (*, secretName=..., issuerRef=...)
  TLS.secret_name: value
  TLS.issuer_ref: value
  TLS.rules: value
  TLS.model_config: value
  TLS.to_wire: def ()
application_connector.engine.apply:
  Action: enum
  Action.CREATED: member created
  Action.UPDATED: member updated
  Action.UNCHANGED: member unchanged
  Action.REPLACING: member replacing
  Action.TERMINATING: member terminating
  Action.DELETED: member deleted
  Action.DEFERRED: member deferred
  Action.FAILED: member failed
  Outcome: class (ref, action, detail=..., change=..., result=...)
  Outcome.ref: value
  Outcome.action: value
  Outcome.detail: value
  Outcome.change: value
  Outcome.result: value
  Outcome.is_done: value
  Outcome.is_repair: value
  carry_out: async def (client, change)
  delete: async def (client, live)
  remove_finalizers: async def (client, live, unwanted)
  terminating: def (live)
  needs_replacing: def (ref, error)
  substance: def (obj)
  what_an_apply_cannot_do: def (change, live)
application_connector.engine.fields:
  Path: value
  paths: def (fields, prefix=...)
  tree: def (members)
  extract: def (value, fields)
  contains: def (obj, path)
  without: def (obj, members)
  outermost: def (members)
  describe: def (path)
application_connector.engine.health:
  Rollout: class (is_done, has_failed=..., detail=...)
  Rollout.is_done: value
  Rollout.has_failed: value
  Rollout.detail: value
  RolloutJudge: class (reader)
  RolloutJudge.judge: async def (deployment)
  is_rolled_out: def (deployment)
  why_it_fails: def (deployment, pods)
application_connector.engine.inventory:
  format_ref: def (ref)
  parse_ref: def (line)
  format_inventory: def (refs)
  parse_inventory: def (text)
application_connector.engine.keeper:
  Read: value
  Keeper: class (client, read, obsolete_finalizers=...)
  Keeper.plan: async def (desired, kept=...)
  Keeper.converge: async def (desired, kept=..., new=...)
  Keeper.remove: async def (refs)
  Keeper.forget: def (refs)
  Keeper.read: value
  Keeper.rivalry: value
application_connector.engine.ownership:
  REPLICAS: value
  is_person: def (manager)
  applied_view: def (live, manager)
  content: def (obj)
  added_by_hand: def (live, desired, spared=...)
  editors: def (live, desired, manager, also=...)
  claim: def (live, fields, manager)
application_connector.engine.plan:
  Kept: value
  Change: class (desired, live, is_repair=..., editors=..., added=..., revive_to=...)
  Change.desired: value
  Change.live: value
  Change.is_repair: value
  Change.editors: value
  Change.added: value
  Change.revive_to: value
  Change.ref: value
  Planner: class (manager, obsolete_finalizers=...)
  Planner.plan: def (desired, live, kept)
  Planner.settle: def (desired, applied)
  Planner.forget: def (ref)
  Planner.obsolete_finalizers: def (live)
  autoscaler_floors: def (objects)
application_connector.engine.preview:
  Preview: class (ref, before, after, is_recreated=..., refusal=...)
  Preview.ref: value
  Preview.before: value
  Preview.after: value
  Preview.is_recreated: value
  Preview.refusal: value
  preview: async def (client, change)
application_connector.engine.rivalry:
  Rivalry: class (clock=...)
  Rivalry.record_repair: def (ref, editors)
  Rivalry.is_paused: def (ref)
  Rivalry.contested: def ()
  Rivalry.next_turn_in: def ()
application_connector.errors:
  ExplainedError: class (*args)
  sentence: def (text)
application_connector.kube.cache:
  Cache: class (client, on_change, trim=..., watch_seconds=...)
  Cache.__aenter__: async def ()
  Cache.__aexit__: async def (*_)
  Cache.watches: value
  Cache.get: async def (ref)
  Cache.get_labelled: async def (ref, labels)
  Cache.list: async def (kind, namespace=..., *, labels=...)
  Cache.drop_unused: async def ()
  Cache.by_ref: async def (scope)
application_connector.kube.client:
  PAGE_SIZE: value
  Query: value
  Objects: value
  Access: class (*args, **kwargs)
  Access.server: value
  Access.server_name: value
  Access.proxy: value
  Access.tls: value
  Access.authorization: async def (*, refused=...)
  Reader: class (*args, **kwargs)
  Reader.get: async def (ref)
  Reader.list: async def (kind, namespace=..., *, labels=...)
  Client: class (credentials, field_manager=..., timeout=...)
  Client.__aenter__: async def ()
  Client.__aexit__: async def (*_)
  Client.new_session: def (*outer)
  Client.get: async def (ref)
  Client.list: async def (kind, namespace=..., *, labels=..., fields=..., metadata_only=...)
  Client.pages: def (kind, namespace=..., *, labels=..., fields=..., metadata_only=..., size=...)
  Client.apply: async def (obj, *, subresource=..., dry_run=..., field_manager=...)
  Client.patch: async def (ref, change, *, subresource=..., dry_run=...)
  Client.create: async def (obj, *, dry_run=...)
  Client.replace: async def (obj, *, subresource=..., dry_run=...)
  Client.delete: async def (ref, *, uid=..., **options)
  Client.request: async def (method, path, query=..., body=..., content_type=..., accept=...)
  Client.open: def (method, path, query=..., body=..., headers=..., seconds=...)
  Client.credentials: value
  Client.field_manager: value
  Client.before_write: value
  Client.on_answer: value
  Client.on_written: value
application_connector.kube.credentials:
  Credentials: class (kubeconfig=..., context=...)
  Credentials.certificate_authority: def ()
  Credentials.authorization: async def (*, refused=...)
  Credentials.server: value
  Credentials.server_name: value
  Credentials.proxy: value
  Credentials.tls: value
application_connector.kube.errors:
  KubeError: class (*args)
  CredentialsError: class (*args)
  UnreachableError: class (*args)
  NotLeaderError: class (*args)
  ApiError: class (status, message, fields=...)
  ApiError.status: value
  ApiError.message: value
  ApiError.fields: value
  NotFoundError: class (status, message, fields=...)
  NotFoundError.status: value
  NotFoundError.message: value
  NotFoundError.fields: value
  ConflictError: class (status, message, fields=...)
  ConflictError.status: value
  ConflictError.message: value
  ConflictError.fields: value
  api_error: def (status, body)
application_connector.kube.kinds:
  CONFIG_MAP: value
  EVENT: value
  NAMESPACE: value
  NODE: value
  POD: value
  SECRET: value
  SERVICE: value
  SERVICE_ACCOUNT: value
  CRD: value
  DEPLOYMENT: value
  REPLICA_SET: value
  AUTOSCALER: value
  LEASE: value
  ENDPOINT_SLICE: value
  NETWORK_POLICY: value
  DISRUPTION_BUDGET: value
  CLUSTER_ROLE: value
  CLUSTER_ROLE_BINDING: value
  ROLE: value
  ROLE_BINDING: value
  PRIORITY_CLASS: value
application_connector.kube.lease:
  Lease: class (client, ref, seconds=..., *, owner=...)
  Lease.is_held: value
  Lease.require: def ()
  Lease.lead: async def (work)
application_connector.kube.objects:
  Object: value
  Kind: class (group, name, version=...)
  Kind.group: value
  Kind.name: value
  Kind.version: value
  Kind.of: def (obj)
  Kind.api_version: value
  Kind.plural: value
  Kind.crd_name: value
  Kind.at: def (version)
  Kind.named: def (name, namespace=...)
  Kind.path: def (namespace=...)
  Ref: class (kind, namespace, name)
  Ref.kind: value
  Ref.namespace: value
  Ref.name: value
  Ref.of: def (obj)
  Ref.path: value
  Ref.new: def (labels=..., **fields)
  dig: def (obj, *keys, default=...)
  condition: def (obj, type_)
  is_terminating: def (obj)
  selector: def (labels)
application_connector.kube.watch:
  Trim: value
  Scope: class (kind, namespace=..., name=..., labels=...)
  Scope.kind: value
  Scope.namespace: value
  Scope.name: value
  Scope.labels: value
  Scope.fields: value
  Scope.covers: def (obj)
  Watch: class (client, scope, on_change, trim=..., seconds=...)
  Watch.current: async def ()
  Watch.note_written: def (obj)
  Watch.run: async def ()
  Watch.scope: value
  Watch.objects: value
  Watch.is_loaded: value
  Watch.error: value
  Watch.heard_at: value
  lines: def (stream)
application_connector.render.certificates:
  certificate_objects: def (source, issuer_ref, domain)
application_connector.render.documents:
  load_documents: def (stream)
  dump_documents: def (objects)
application_connector.render.eventing:
  publisher_egress: def (address)
application_connector.render.helm:
  HELM_VARIABLE: value
  RenderError: class (*args)
  Helm: class (executable=..., deadline=...)
  Helm.template: async def (chart, values, *, namespace)
  Helm.executable: value
  Helm.deadline: value
application_connector.render.images:
  DefaultImages: value
  default_images_from: def (environment)
  chosen_image: def (workload, images, default)
application_connector.render.patch_limits:
  objection: def (before, after)
application_connector.render.patches:
  PatchFailure: class (index, target, cause)
  PatchFailure.index: value
  PatchFailure.target: value
  PatchFailure.cause: value
  aims_at: def (target, ref)
  apply_patches: def (patches, objects, awaited=...)
  explain_failures: def (failures)
application_connector.render.pod_security:
  violations: def (template)
application_connector.render.renderer:
  MODULE_CHART: value
  REMEMBERED_RENDERS: value
  Renderer: class (helm, default_images=...)
  Renderer.render: async def (spec, surroundings)
application_connector.render.resources:
  container_resources: def (workload, wanted)
application_connector.render.surroundings:
  Surroundings: class (domain, istio_version=..., has_istio_namespace=..., mesh_id=..., credential_name=..., agent_configured=...,
    api_server_ports=..., adopted=...)
  Surroundings.domain: value
  Surroundings.istio_version: value
  Surroundings.has_istio_namespace: value
  Surroundings.mesh_id: value
  Surroundings.credential_name: value
  Surroundings.agent_configured: value
  Surroundings.api_server_ports: value
  Surroundings.adopted: value
application_connector.render.values:
  Values: value
  chart_values: def (spec, surroundings, default_images=...)
