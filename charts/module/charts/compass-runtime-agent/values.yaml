# Whether the Secret compass-agent-configuration exists. The agent runs only then, and only with a domain.
configured: false
# How often it asks Compass, and the least gap between two such calls.
controllerSyncPeriod: 180s
minimalConfigSyncTime: 15s
# The share of its client certificate's life that is left when it renews.
certValidityRenewalThreshold: "0.3"
skipCompassTLSVerify: false
user: 65535
resources: {}
