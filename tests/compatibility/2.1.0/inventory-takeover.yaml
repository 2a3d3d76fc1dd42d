# From release 2.1.0, by tests/compatibility/record.py. Do not edit.
kind: ConfigMap
apiVersion: v1
metadata:
  name: application-connector-inventory
  namespace: kyma-system
  labels:
    app.kubernetes.io/managed-by: application-connector-manager
    kyma-project.io/module: application-connector
data:
  formatVersion: '1'
  memory: |-
    {
      "adopted": true,
      "needsSurvey": false,
      "owner": "2b8efc79-f0e1-4312-a175-427115c2b862",
      "domain": "sandbox.example.com",
      "meshId": "469aa42c-8a88-446b-b20e-93261c53add3",
      "serving": {
        "secretName": "kyma-gateway-certs",
        "source": "Kyma"
      },
      "storesRevisions": true,
      "ingress": {
        "ingressOnly": false,
        "additionalDomains": []
      },
      "kept": {
        "apps/v1 Deployment kyma-system/central-application-gateway": {
          "uid": "9d874309-7146-4414-b6a1-8e273eebf71d",
          "fields": {
            "f:spec": {
              "f:template": {
                "f:spec": {
                  "f:containers": {
                    "k:{\"name\":\"central-application-gateway\"}": {
                      "f:env": {
                        "k:{\"name\":\"NO_PROXY\"}": {
                          "f:value": {},
                          "f:name": {},
                          ".": {}
                        },
                        ".": {}
                      }
                    }
                  }
                }
              }
            }
          },
          "values": {
            "spec": {
              "template": {
                "spec": {
                  "containers": [
                    {
                      "name": "central-application-gateway",
                      "env": [
                        {
                          "name": "NO_PROXY",
                          "value": ".svc"
                        }
                      ]
                    }
                  ]
                }
              }
            }
          }
        }
      }
    }
  objects: |
    v1 ConfigMap kyma-system/skr-configmap
    v1 Service kyma-system/central-application-connectivity-validator
    v1 Service kyma-system/central-application-gateway
    v1 ServiceAccount kyma-system/central-application-connectivity-validator
    v1 ServiceAccount kyma-system/central-application-gateway
    v1 ServiceAccount kyma-system/compass-runtime-agent
    apiextensions.k8s.io/v1 CustomResourceDefinition applicationclients.applicationconnector.kyma-project.io
    apiextensions.k8s.io/v1 CustomResourceDefinition applications.applicationconnector.kyma-project.io
    apiextensions.k8s.io/v1 CustomResourceDefinition compassconnections.compass.kyma-project.io
    apps/v1 Deployment kyma-system/central-application-connectivity-validator
    apps/v1 Deployment kyma-system/central-application-gateway
    apps/v1 Deployment kyma-system/compass-runtime-agent
    autoscaling/v2 HorizontalPodAutoscaler kyma-system/central-application-connectivity-validator
    autoscaling/v2 HorizontalPodAutoscaler kyma-system/central-application-gateway
    networking.istio.io/v1 Gateway kyma-system/kyma-gateway-application-connector
    networking.istio.io/v1 VirtualService kyma-system/central-application-connectivity-validator
    policy/v1 PodDisruptionBudget kyma-system/central-application-connectivity-validator
    policy/v1 PodDisruptionBudget kyma-system/central-application-gateway
    rbac.authorization.k8s.io/v1 ClusterRole central-application-connectivity-validator-role
    rbac.authorization.k8s.io/v1 ClusterRole central-application-gateway-role
    rbac.authorization.k8s.io/v1 ClusterRole compass-runtime-agent
    rbac.authorization.k8s.io/v1 ClusterRoleBinding central-application-connectivity-validator-rolebinding
    rbac.authorization.k8s.io/v1 ClusterRoleBinding central-application-gateway-rolebinding
    rbac.authorization.k8s.io/v1 ClusterRoleBinding compass-runtime-agent
    rbac.authorization.k8s.io/v1 Role istio-system/compass-runtime-agent-ca-cert-role
    rbac.authorization.k8s.io/v1 Role kyma-system/central-application-gateway-role
    rbac.authorization.k8s.io/v1 Role kyma-system/compass-runtime-agent
    rbac.authorization.k8s.io/v1 Role kyma-system/compass-runtime-agent-client-cert-role
    rbac.authorization.k8s.io/v1 RoleBinding istio-system/compass-runtime-agent-ca-cert-rolebinding
    rbac.authorization.k8s.io/v1 RoleBinding kyma-system/central-application-gateway-rolebinding
    rbac.authorization.k8s.io/v1 RoleBinding kyma-system/compass-runtime-agent
    rbac.authorization.k8s.io/v1 RoleBinding kyma-system/compass-runtime-agent-client-cert-rolebinding
    scheduling.k8s.io/v1 PriorityClass central-application-connectivity-validator-priority-class
    scheduling.k8s.io/v1 PriorityClass central-application-gateway-priority-class
    scheduling.k8s.io/v1 PriorityClass compass-runtime-agent-priority-class
