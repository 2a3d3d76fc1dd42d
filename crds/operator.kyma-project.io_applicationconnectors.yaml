# Generated from operator/application_connector/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: applicationconnectors.operator.kyma-project.io
  labels:
    kyma-project.io/module: application-connector
spec:
  group: operator.kyma-project.io
  scope: Namespaced
  names:
    kind: ApplicationConnector
    listKind: ApplicationConnectorList
    plural: applicationconnectors
    singular: applicationconnector
    categories:
    - kyma-modules
    - kyma-application-connector
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: State
      type: string
      jsonPath: .status.state
    - name: Domain
      type: string
      jsonPath: .status.domainName
    - name: Version
      type: string
      jsonPath: .status.version
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Description
      type: string
      jsonPath: .status.description
      priority: 1
    schema:
      openAPIV3Schema:
        description: Installs and configures the Application Connector module. One resource, in kyma-system, is
          served.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: What the module should be. Every setting is optional.
            type: object
            properties:
              domainName:
                description: External systems reach the module at `gateway.<domain>`. Unset or empty means the key
                  `domain` of the ConfigMap kube-system/shoot-info. Capitals, blanks around it, a trailing dot and
                  a leading `*.` are ignored.
                type: string
                maxLength: 512
                x-kubernetes-validations:
                - message: must be a DNS name of at most 245 characters with no scheme, port or path, such as example.com
                  rule: self.matches(r'^(?:[ \t\r\n]*)$') || (self.matches(r'^(?:[ \t\r\n]*(\*\.)?[a-zA-Z0-9]([-a-zA-Z0-9]{0,61}[a-zA-Z0-9])?(\.[a-zA-Z0-9]([-a-zA-Z0-9]{0,61}[a-zA-Z0-9])?)*\.?[
                    \t\r\n]*)$') && !self.matches(r'^(?:[ \t\r\n]*(.*\.)?[0-9]+\.?[ \t\r\n]*)$') && self.find('[a-zA-Z0-9].*[a-zA-Z0-9]').size()
                    <= 245)
                example: example.com
              tls:
                description: The server certificate of `gateway.<domain>`. Unset lets the operator choose a source,
                  which `status.tls.source` shows.
                type: object
                properties:
                  secretName:
                    description: A Secret of yours in istio-system whose certificate covers `gateway.<domain>`.
                      The operator only reads it, and creates no Certificate.
                    type: string
                    maxLength: 246
                    x-kubernetes-validations:
                    - message: must be a name of lower-case letters, digits, dashes and dots, with no namespace,
                        such as my-name
                      rule: self.matches(r'^(?:[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$')
                    - message: 'must not end in -cacert, which Istio keeps for client CAs: name the server''s Secret,
                        such as my-cert'
                      rule: '!self.endsWith(''-cacert'')'
                    - message: 'must not be a Secret that the operator writes and prunes: name one of your own,
                        such as my-cert'
                      rule: '!(self in [''application-connector-gateway-issued'', ''application-connector-gateway-tls'',
                        ''application-connector-ca''])'
                    example: my-cert
                  issuerRef:
                    description: The issuer from which the operator requests the certificate.
                    type: object
                    properties:
                      name:
                        description: The issuer's name.
                        type: string
                        maxLength: 253
                        x-kubernetes-validations:
                        - message: must be a name of lower-case letters, digits, dashes and dots, with no namespace,
                            such as my-name
                          rule: self.matches(r'^(?:[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$')
                        example: letsencrypt
                      kind:
                        description: The issuer's kind. cert-manager looks for an `Issuer` in istio-system.
                        type: string
                        enum:
                        - Issuer
                        - ClusterIssuer
                      group:
                        description: 'Which Certificate API to use: cert-manager''s or Gardener''s.'
                        type: string
                        enum:
                        - cert-manager.io
                        - cert.gardener.cloud
                      namespace:
                        description: Where a Gardener issuer lives. Unset for one that the landscape provides.
                        type: string
                        maxLength: 63
                        x-kubernetes-validations:
                        - message: must be a name of lower-case letters, digits and dashes, such as my-namespace
                          rule: self.matches(r'^(?:[a-z0-9]([-a-z0-9]*[a-z0-9])?)$')
                        example: my-namespace
                    required:
                    - name
                    x-kubernetes-validations:
                    - message: 'must leave out namespace, or have group: cert.gardener.cloud'
                      rule: '!has(self.__namespace__) || (has(self.group) && self.group == ''cert.gardener.cloud'')'
                    - message: 'must have kind: Issuer, the only kind in the group cert.gardener.cloud'
                      rule: '!has(self.group) || self.group != ''cert.gardener.cloud'' || !has(self.kind) || self.kind
                        == ''Issuer'''
                x-kubernetes-validations:
                - message: 'must have secretName or issuerRef but not both, such as {secretName: my-cert}'
                  rule: '!has(self.secretName) || !has(self.issuerRef)'
              networkPoliciesEnabled:
                description: Whether to create the NetworkPolicies that the module needs where traffic is denied
                  by default.
                type: boolean
                default: false
              deletionPolicy:
                description: What deleting this resource does to Applications. `Block` waits until only those made
                  by Compass are left, `Keep` removes the module and leaves them, and `Purge` deletes them too.
                type: string
                enum:
                - Block
                - Keep
                - Purge
              suspend:
                description: Whether to stop applying and healing, as during an incident. Deletion still goes ahead.
                type: boolean
              appGateway:
                description: The gateway, through which workloads call external systems.
                type: object
                properties:
                  proxyTimeout:
                    description: How long a call to an external system may take, rounded up to whole seconds.
                    type: string
                    default: 10s
                    maxLength: 64
                    x-kubernetes-validations:
                    - message: must be a duration with a unit, above 0s up to 87600h, such as 10s or 1m30s
                      rule: "self.matches(r'^(?:\\+?(0|(([0-9]{1,18}(\\.[0-9]*)?|\\.[0-9]+)ns|([0-9]{1,15}(\\.[0-9]*)?|\\\
                        .[0-9]+)us|([0-9]{1,15}(\\.[0-9]*)?|\\.[0-9]+)\xB5s|([0-9]{1,15}(\\.[0-9]*)?|\\.[0-9]+)\u03BC\
                        s|([0-9]{1,12}(\\.[0-9]*)?|\\.[0-9]+)ms|([0-9]{1,9}(\\.[0-9]*)?|\\.[0-9]+)s|([0-9]{1,7}(\\\
                        .[0-9]*)?|\\.[0-9]+)m|([0-9]{1,5}(\\.[0-9]*)?|\\.[0-9]+)h){1,9}))$') && duration(self) <=\
                        \ duration('87600h') && duration(self) > duration('0s')"
                  requestTimeout:
                    description: How long a caller may take to send its request, rounded up to whole seconds. `0s`
                      is no limit.
                    type: string
                    default: 10s
                    maxLength: 64
                    x-kubernetes-validations:
                    - message: must be a duration with a unit, from 0s up to 87600h, such as 10s or 1m30s
                      rule: "self.matches(r'^(?:\\+?(0|(([0-9]{1,18}(\\.[0-9]*)?|\\.[0-9]+)ns|([0-9]{1,15}(\\.[0-9]*)?|\\\
                        .[0-9]+)us|([0-9]{1,15}(\\.[0-9]*)?|\\.[0-9]+)\xB5s|([0-9]{1,15}(\\.[0-9]*)?|\\.[0-9]+)\u03BC\
                        s|([0-9]{1,12}(\\.[0-9]*)?|\\.[0-9]+)ms|([0-9]{1,9}(\\.[0-9]*)?|\\.[0-9]+)s|([0-9]{1,7}(\\\
                        .[0-9]*)?|\\.[0-9]+)m|([0-9]{1,5}(\\.[0-9]*)?|\\.[0-9]+)h){1,9}))$') && duration(self) <=\
                        \ duration('87600h')"
                  logLevel:
                    description: The least severe level that is logged.
                    type: string
                    default: info
                    enum:
                    - debug
                    - info
                    - warn
                    - error
                    - fatal
                    - panic
                default:
                  proxyTimeout: 10s
                  requestTimeout: 10s
                  logLevel: info
              appConnValidator:
                description: The validator, which checks the client certificates of incoming events.
                type: object
                properties:
                  logLevel:
                    description: The least severe level that is logged. The validator has no `panic`, so that acts
                      as `fatal`.
                    type: string
                    default: info
                    enum:
                    - debug
                    - info
                    - warn
                    - error
                    - fatal
                    - panic
                  logFormat:
                    description: How log lines are written.
                    type: string
                    default: json
                    enum:
                    - json
                    - text
                default:
                  logLevel: info
                  logFormat: json
              runtimeAgent:
                description: The agent that fetches Applications from Compass. It runs while the Secret kyma-system/compass-agent-configuration
                  exists.
                type: object
                properties:
                  controllerSyncPeriod:
                    description: How often the agent polls Compass.
                    type: string
                    maxLength: 64
                    x-kubernetes-validations:
                    - message: must be a duration with a unit, above 0s up to 87600h, such as 10s or 1m30s
                      rule: "self.matches(r'^(?:\\+?(0|(([0-9]{1,18}(\\.[0-9]*)?|\\.[0-9]+)ns|([0-9]{1,15}(\\.[0-9]*)?|\\\
                        .[0-9]+)us|([0-9]{1,15}(\\.[0-9]*)?|\\.[0-9]+)\xB5s|([0-9]{1,15}(\\.[0-9]*)?|\\.[0-9]+)\u03BC\
                        s|([0-9]{1,12}(\\.[0-9]*)?|\\.[0-9]+)ms|([0-9]{1,9}(\\.[0-9]*)?|\\.[0-9]+)s|([0-9]{1,7}(\\\
                        .[0-9]*)?|\\.[0-9]+)m|([0-9]{1,5}(\\.[0-9]*)?|\\.[0-9]+)h){1,9}))$') && duration(self) <=\
                        \ duration('87600h') && duration(self) > duration('0s')"
                  minimalConfigSyncTime:
                    description: The shortest gap between two polls.
                    type: string
                    maxLength: 64
                    x-kubernetes-validations:
                    - message: must be a duration with a unit, above 0s up to 87600h, such as 10s or 1m30s
                      rule: "self.matches(r'^(?:\\+?(0|(([0-9]{1,18}(\\.[0-9]*)?|\\.[0-9]+)ns|([0-9]{1,15}(\\.[0-9]*)?|\\\
                        .[0-9]+)us|([0-9]{1,15}(\\.[0-9]*)?|\\.[0-9]+)\xB5s|([0-9]{1,15}(\\.[0-9]*)?|\\.[0-9]+)\u03BC\
                        s|([0-9]{1,12}(\\.[0-9]*)?|\\.[0-9]+)ms|([0-9]{1,9}(\\.[0-9]*)?|\\.[0-9]+)s|([0-9]{1,7}(\\\
                        .[0-9]*)?|\\.[0-9]+)m|([0-9]{1,5}(\\.[0-9]*)?|\\.[0-9]+)h){1,9}))$') && duration(self) <=\
                        \ duration('87600h') && duration(self) > duration('0s')"
                  certValidityRenewalThreshold:
                    description: The share of its lifetime that the agent's client certificate has left when it
                      is renewed.
                    type: string
                    maxLength: 16
                    x-kubernetes-validations:
                    - message: must be a decimal between 0 and 1 in quotes, such as "0.3"
                      rule: self.matches(r'^(?:0?\.0*[1-9][0-9]*)$')
                  skipCompassTLSVerify:
                    description: Whether to trust Compass without checking its certificate. Unset means false, except
                      in an installation taken over from the Go manager, where it stays true.
                    type: boolean
          status:
            description: What the operator last found.
            type: object
            properties:
              state:
                description: Ready, Processing, Warning, Error or Deleting.
                type: string
              served:
                description: '"True" on the one resource that the operator serves, "False" on any other.'
                type: string
              description:
                description: 'One sentence: what is wrong and what to do.'
                type: string
              observedGeneration:
                description: The generation of the spec that this status describes.
                type: integer
              version:
                description: The operator's version.
                type: string
              domainName:
                description: The domain in use.
                type: string
              gatewayURL:
                description: Where external systems send their events.
                type: string
              tls:
                description: The server certificate in use.
                type: object
                properties:
                  secretName:
                    description: The Secret in istio-system that the Istio Gateway serves.
                    type: string
                  source:
                    description: 'Where its certificate comes from: Secret, CertManager, Gardener or Kyma.'
                    type: string
                  notAfter:
                    description: When that certificate expires.
                    type: string
                    format: date-time
                required:
                - secretName
              components:
                description: The workloads.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The Deployment in kyma-system.
                      type: string
                    image:
                      description: The image that it should run.
                      type: string
                    ready:
                      description: How many pods are ready.
                      type: integer
                    desired:
                      description: How many pods there should be.
                      type: integer
                  required:
                  - name
                  - image
                  - ready
                  - desired
              history:
                description: The last five distinct revisions, newest first.
                type: array
                items:
                  type: object
                  properties:
                    revision:
                      description: A digest of the rendered objects.
                      type: string
                    generation:
                      description: The generation of the spec that last gave this revision.
                      type: integer
                    version:
                      description: The operator's version.
                      type: string
                    appliedAt:
                      description: When it last became the current revision.
                      type: string
                      format: date-time
                    outcome:
                      description: The state that it has, or had when it was replaced.
                      type: string
                    reason:
                      description: The reason of the condition Ready at that time.
                      type: string
                  required:
                  - revision
                  - generation
                  - version
                  - appliedAt
                  - outcome
                  - reason
              lastHandledReconcileNow:
                description: The last value of the annotation application-connector.kyma-project.io/reconcile-now
                  acted on.
                type: string
              conditions:
                description: The state in detail.
                type: array
                items:
                  type: object
                  properties:
                    type:
                      description: What the condition is about.
                      type: string
                    status:
                      description: Whether it holds.
                      type: string
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                    reason:
                      description: Why, in one word. The troubleshooting guide has a section for each.
                      type: string
                    message:
                      description: Why, in a sentence, with what to do.
                      type: string
                    lastTransitionTime:
                      description: When `status` last changed.
                      type: string
                      format: date-time
                    observedGeneration:
                      description: The generation of the spec that was judged.
                      type: integer
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
            required:
            - state
            - served
