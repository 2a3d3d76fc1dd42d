# From release 2.1.0, by tests/compatibility/record.py. Do not edit.
- kind: ConfigMap
  apiVersion: v1
  metadata:
    name: accepted-base
    namespace: connector-fleet-sync
  data:
    content: '{"revision":"44b37b40d402","issuedAt":"2026-12-31T04:42:21.330979Z","priority":5,"items":{"Setting/appGateway.image":{"id":"0f950275","value":[["appGateway","image"],"example.com/gateway:2"],"isUnlisted":false},"Setting/appGateway.logLevel":{"id":"0f950275","value":[["appGateway","logLevel"],"debug"],"isUnlisted":false},"Application/erp":{"id":"0f950275","value":{"services":[{"description":"Orders","displayName":"Orders","entries":[{"credentials":{"secretName":"erp-login","type":"Basic"},"targetUrl":"https://erp.example.com","type":"API"}],"id":"Orders","name":"Orders","providerDisplayName":"Orders"}]},"isUnlisted":false},"Secret/erp-login":{"id":"0f950275","value":null,"isUnlisted":false}},"doomed":[],"released":false}'
    formatVersion: '1'
- kind: ConfigMap
  apiVersion: v1
  metadata:
    name: made
    namespace: connector-fleet-sync
  data:
    content: '{"Application/erp": "1f40a54d-a53b-431a-b619-78f7eb1880e6", "Secret/erp-login": "83d6c44b-19e1-4215-944c-8f7674bfbe71",
      "Setting/appGateway.image": "{\"path\":[\"appGateway\",\"image\"],\"before\":null,\"left\":\"eadb2226066f\"}",
      "Setting/appGateway.logLevel": "{\"path\":[\"appGateway\",\"logLevel\"],\"before\":\"info\",\"left\":\"2c5943c559a1\"}"}'
    formatVersion: '1'
- kind: Secret
  apiVersion: v1
  metadata:
    name: value-erp-login
    namespace: connector-fleet-sync
    annotations:
      fleet.applicationconnector.kyma-project.io/value-since: '2026-12-31T04:42:21.096580Z'
  data:
    password: dGhyb3dhd2F5
    username: ZXJw
  type: Opaque
- kind: ConfigMap
  apiVersion: v1
  metadata:
    name: link
    namespace: connector-fleet-sync
  data:
    problem: ''
    since: '2026-12-31T04:42:21Z'
