apiVersion: v2
name: compass-runtime-agent
description: Keeps the Applications in step with Compass
version: 1.0.0
appVersion: "1.3.4"
annotations:
  # Part of the Deployment's selector, which cannot change.
  release: compass-runtime-agent
