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
      "owner": "54caac7a-2635-4437-8b5a-e783387e6521",
      "domain": "sandbox.example.com",
      "meshId": "34de14cf-b02f-42fd-bf65-91edecddb43b",
      "choice": {
        "source": "CertManager",
        "domain": "sandbox.example.com"
      },
      "serving": {
        "secretName": "application-connector-gateway-tls",
        "source": "CertManager"
      },
      "caKey": "cdbd1fa8d92b01eff54b250fcf79d93398a260e8",
      "deletedClients": {
        "59917b5b8f9bb04c2dc659239750ff70867fb452da7dd94f5e6a8d3179775e6e": "2126-12-07T04:46:04Z",
        "3ca915992e5fd6beda994348e9a293ac27a1f8297610a478e4b1db6b4b3fcdb0": "2126-12-07T04:46:04Z"
      },
      "revokedClients": {
        "59917b5b8f9bb04c2dc659239750ff70867fb452da7dd94f5e6a8d3179775e6e": "2126-12-07T04:46:04Z",
        "27428050b85a318aacc608b7b4686dbe4b98572887c4756c2a9540fdd5bec647": "2126-12-07T04:46:04Z"
      },
      "storesRevisions": true,
      "ingress": {
        "ingressOnly": false,
        "additionalDomains": []
      },
      "rolledBack": {
        "source": "eb9f34e9",
        "failed": "d547a16755ed",
        "to": "application-connector-855aa4c0f5f0-48bd23d6",
        "cause": "Deployment kyma-system/central-application-gateway is failing: pod central-application-gateway-6f9d8dfdcc-p5vxp has ImagePullBackOff (simulated for the image registry.invalid/gateway:broken); check spec.appGateway.image, spec.images.registry and spec.images.pullSecrets."
      },
      "kept": {}
    }
  objects: |
    v1 ConfigMap kyma-system/skr-configmap
    v1 Secret istio-system/application-connector-ca
    v1 Secret istio-system/application-connector-gateway-issued
    v1 Secret istio-system/application-connector-gateway-tls
    v1 Secret istio-system/application-connector-trust-cacert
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
