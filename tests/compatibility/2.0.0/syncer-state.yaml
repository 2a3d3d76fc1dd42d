# From release 2.0.0, by tests/compatibility/record.py. Do not edit.
- kind: ConfigMap
  apiVersion: v1
  metadata:
    name: accepted-base
    namespace: connector-fleet-sync
  data:
    content: '{"revision":"44b37b40d402","issuedAt":"2026-12-26T07:21:11.818595Z","priority":5,"items":{"Setting/appGateway.image":{"id":"189feb05","value":[["appGateway","image"],"example.com/gateway:2"],"isUnlisted":false},"Setting/appGateway.logLevel":{"id":"189feb05","value":[["appGateway","logLevel"],"debug"],"isUnlisted":false},"Application/erp":{"id":"189feb05","value":{"services":[{"description":"Orders","displayName":"Orders","entries":[{"credentials":{"secretName":"erp-login","type":"Basic"},"targetUrl":"https://erp.example.com","type":"API"}],"id":"Orders","name":"Orders","providerDisplayName":"Orders"}]},"isUnlisted":false},"Secret/erp-login":{"id":"189feb05","value":null,"isUnlisted":false}},"doomed":[],"released":false}'
    formatVersion: '1'
- kind: ConfigMap
  apiVersion: v1
  metadata:
    name: made
    namespace: connector-fleet-sync
  data:
    content: '{"Application/erp": "ef8ee875-4ed0-4a97-a14c-ab9ba621a894", "Secret/erp-login": "f4bd295b-69a2-4ff4-b6c1-d16af9157883",
      "Setting/appGateway.image": "{\"path\":[\"appGateway\",\"image\"],\"before\":null,\"left\":\"eadb2226066f\"}",
      "Setting/appGateway.logLevel": "{\"path\":[\"appGateway\",\"logLevel\"],\"before\":\"info\",\"left\":\"2c5943c559a1\"}"}'
    formatVersion: '1'
- kind: Secret
  apiVersion: v1
  metadata:
    name: value-erp-login
    namespace: connector-fleet-sync
  data:
    password: dGhyb3dhd2F5
  type: Opaque
- kind: ConfigMap
  apiVersion: v1
  metadata:
    name: link
    namespace: connector-fleet-sync
  data:
    problem: ''
    since: '2026-12-26T07:21:11Z'
