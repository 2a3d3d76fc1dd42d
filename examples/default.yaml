# All defaults. The domain comes from the ConfigMap kube-system/shoot-info, which Gardener clusters have,
# and the operator chooses where the certificate comes from.
apiVersion: operator.kyma-project.io/v1alpha1
kind: ApplicationConnector
metadata:
  name: applicationconnector-sample
  namespace: kyma-system
spec: {}
