apiVersion: v1
kind: Service
metadata:
  {{- include "manager.metadata" "metrics" | nindent 2 }}
spec:
  # Not the Deployment's selector, which other modules' managers match too.
  selector:
    app: application-connector-manager
  ports:
    - {name: http-metrics, port: 8080, targetPort: metrics}
