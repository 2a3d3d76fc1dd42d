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
      "adopted": false,
      "needsSurvey": false,
      "owner": "ff31e0f4-f7a5-42e8-9b91-2049c45315c0",
      "domain": "sandbox.example.com",
      "meshId": "828fe226-d56b-4887-9aed-82d04e644202",
      "choice": {
        "source": "CertManager",
        "domain": "sandbox.example.com"
      },
      "serving": {
        "secretName": "application-connector-gateway-tls",
        "source": "CertManager"
      },
      "caKey": "e0562196e478baaae4b50238ac57d97d17417456",
      "storesRevisions": true,
      "ingress": {
        "ingressOnly": false,
        "additionalDomains": []
      },
      "kept": {}
    }
  objects: |
    v1 ConfigMap kyma-system/skr-configmap
    v1 Secret istio-system/application-connector-ca
    v1 Secret istio-system/application-connector-gateway-issued
    v1 Secret istio-system/application-connector-gateway-tls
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
    cert-manager.io/v1 Certificate istio-system/application-connector-ca
    cert-manager.io/v1 Certificate istio-system/application-connector-gateway
    cert-manager.io/v1 Issuer istio-system/application-connector-ca
    cert-manager.io/v1 Issuer istio-system/application-connector-selfsigned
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
