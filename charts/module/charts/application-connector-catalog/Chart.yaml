apiVersion: v2
name: application-connector-catalog
description: Lists every connected API and event, with its URL at the gateway
version: 1.0.0
annotations:
  # Part of the Deployment's selector, which cannot change.
  release: application-connector
