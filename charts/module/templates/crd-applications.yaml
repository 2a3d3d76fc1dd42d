{{- $text := "{type: string}" -}}
{{- $texts := "{type: array, items: {type: string}}" -}}
{{- $labels := "{type: object, nullable: true, additionalProperties: {type: string}}" -}}
{{- $accessLabel := "{type: string, maxLength: 63, pattern: '^([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]$'}" -}}
{{ include "module.dataCRD" (dict "chart" . "group" "applicationconnector.kyma-project.io" "kind" "Application" "shortNames" (list "app")) }}
        openAPIV3Schema:
          description: An external system, with the APIs that it offers and the events that it sends.
          type: object
          properties:
            apiVersion: {{ $text }}
            kind: {{ $text }}
            metadata: {type: object}
            spec:
              type: object
              properties:
                accessLabel: {{ $accessLabel }}
                description: {{ $text }}
                displayName: {{ $text }}
                providerDisplayName: {{ $text }}
                longDescription: {{ $text }}
                tenant: {{ $text }}
                group: {{ $text }}
                skipInstallation: {type: boolean}
                skipVerify: {type: boolean}
                encodeUrl: {type: boolean, default: true}
                labels: {{ $labels }}
                tags: {type: array, nullable: true, items: {{ $text }}}
                compassMetadata:
                  description: Marks an Application of Compass. The agent deletes it unless Compass lists it.
                  type: object
                  required: [authentication]
                  properties:
                    applicationId: {{ $text }}
                    authentication:
                      type: object
                      required: [clientIds]
                      properties:
                        clientIds: {{ $texts }}
                services:
                  type: array
                  items:
                    type: object
                    required: [id, name, displayName, providerDisplayName, description, entries]
                    properties:
                      id: {{ $text }}
                      name: {{ $text }}
                      displayName: {{ $text }}
                      providerDisplayName: {{ $text }}
                      description: {{ $text }}
                      identifier: {{ $text }}
                      longDescription: {{ $text }}
                      authCreateParameterSchema: {{ $text }}
                      labels: {{ $labels }}
                      tags: {{ $texts }}
                      entries:
                        type: array
                        items:
                          type: object
                          required: [type]
                          properties:
                            type: {type: string, enum: [API, Events]}
                            id: {{ $text }}
                            name: {{ $text }}
                            apiType: {{ $text }}
                            accessLabel: {{ $accessLabel }}
                            gatewayUrl: {{ $text }}
                            centralGatewayUrl: {{ $text }}
                            targetUrl: {{ $text }}
                            specificationUrl: {{ $text }}
                            requestParametersSecretName: {{ $text }}
                            credentials:
                              type: object
                              required: [type, secretName]
                              properties:
                                type: {{ $text }}
                                secretName: {{ $text }}
                                authenticationUrl: {{ $text }}
                                csrfInfo:
                                  type: object
                                  required: [tokenEndpointURL]
                                  properties:
                                    tokenEndpointURL: {{ $text }}
            status:
              type: object
              required: [installationStatus]
              properties:
                installationStatus:
                  type: object
                  required: [status]
                  properties:
                    status: {{ $text }}
                    description: {{ $text }}
