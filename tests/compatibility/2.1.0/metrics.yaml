# From release 2.1.0, by tests/compatibility/record.py. Do not edit.
operator:
  application_connector_passes_total:
    type: counter
    labels: [outcome]
  application_connector_pass_duration_seconds_bucket:
    type: histogram
    labels: [le]
  application_connector_pass_duration_seconds_count:
    type: histogram
    labels: []
  application_connector_pass_duration_seconds_sum:
    type: histogram
    labels: []
  application_connector_api_requests_total:
    type: counter
    labels: [code, method]
  application_connector_repairs_total:
    type: counter
    labels: [kind]
  application_connector_state:
    type: gauge
    labels: [state]
  application_connector_condition:
    type: gauge
    labels: [reason, status, type]
  application_connector_certificate_expiry_timestamp_seconds:
    type: gauge
    labels: [secret, source]
  application_connector_application_problems:
    type: gauge
    labels: [reason]
  application_connector_leader:
    type: gauge
    labels: []
  application_connector_build_info:
    type: gauge
    labels: [python_version, version]
hub:
  application_connector_fleet_operations_total:
    type: counter
    labels: [direction, operation]
  application_connector_fleet_clusters:
    type: gauge
    labels: [state]
  application_connector_fleet_seconds_since_hub_contact:
    type: gauge
    labels: []
  application_connector_fleet_build_info:
    type: gauge
    labels: [version]
syncer:
  application_connector_fleet_operations_total:
    type: counter
    labels: [direction, operation]
  application_connector_fleet_clusters:
    type: gauge
    labels: [state]
  application_connector_fleet_items:
    type: gauge
    labels: [state]
  application_connector_fleet_seconds_since_hub_contact:
    type: gauge
    labels: []
  application_connector_fleet_build_info:
    type: gauge
    labels: [version]
catalog:
  application_connector_catalog_requests_total:
    type: counter
    labels: [code, route]
  application_connector_catalog_request_duration_seconds_bucket:
    type: histogram
    labels: [le]
  application_connector_catalog_request_duration_seconds_count:
    type: histogram
    labels: []
  application_connector_catalog_request_duration_seconds_sum:
    type: histogram
    labels: []
  application_connector_catalog_applications:
    type: gauge
    labels: []
  application_connector_catalog_current:
    type: gauge
    labels: []
