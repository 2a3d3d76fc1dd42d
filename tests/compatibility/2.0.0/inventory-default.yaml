# From release 2.0.0, by tests/compatibility/record.py. Do not edit.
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
      "owner": "c8c4ef53-d0a1-4044-ac77-b3b7f24c1ca5",
      "domain": "sandbox.example.com",
      "meshId": "dd12eebd-8602-44cd-b93c-ad9adc7ba013",
      "choice": {
        "source": "CertManager",
        "domain": "sandbox.example.com"
      },
      "serving": {
        "secretName": "application-connector-gateway-tls",
        "source": "CertManager"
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
