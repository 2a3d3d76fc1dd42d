apiVersion: v2
name: central-application-gateway
description: Lets workloads call external APIs, adding the credentials
version: 1.0.0
appVersion: "1.3.4"
annotations:
  # Part of the Deployment's selector, which cannot change.
  release: application-connector
