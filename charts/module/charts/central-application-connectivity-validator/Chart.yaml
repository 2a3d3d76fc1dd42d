apiVersion: v2
name: central-application-connectivity-validator
description: Checks the client certificates of external systems and forwards their events
version: 1.0.0
appVersion: "1.3.4"
annotations:
  # Part of the Deployment's selector, which cannot change.
  release: application-connector
