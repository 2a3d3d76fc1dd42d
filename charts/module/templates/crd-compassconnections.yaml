{{- $text := "{type: string}" -}}
{{- $time := "{type: string, format: date-time, nullable: true}" -}}
{{ include "module.dataCRD" (dict "chart" . "group" "compass.kyma-project.io" "kind" "CompassConnection") }}
        openAPIV3Schema:
          description: The runtime agent's record of its connection to Compass.
          type: object
          required: [spec]
          properties:
            apiVersion: {{ $text }}
            kind: {{ $text }}
            metadata: {type: object}
            spec:
              type: object
              required: [managementInfo]
              properties:
                managementInfo:
                  type: object
                  required: [connectorUrl, directorUrl]
                  properties:
                    connectorUrl: {{ $text }}
                    directorUrl: {{ $text }}
                refreshCredentialsNow: {type: boolean}
                resyncNow: {type: boolean}
            status:
              type: object
              required: [connectionState, connectionStatus]
              properties:
                connectionState: {{ $text }}
                connectionStatus:
                  type: object
                  required: [certificateStatus]
                  properties:
                    established: {{ $time }}
                    renewed: {{ $time }}
                    lastSync: {{ $time }}
                    lastSuccess: {{ $time }}
                    error: {{ $text }}
                    certificateStatus:
                      type: object
                      properties:
                        acquired: {{ $time }}
                        notBefore: {{ $time }}
                        notAfter: {{ $time }}
                synchronizationStatus:
                  type: object
                  nullable: true
                  properties:
                    lastAttempt: {{ $time }}
                    lastSuccessfulFetch: {{ $time }}
                    lastSuccessfulApplication: {{ $time }}
                    error: {{ $text }}
