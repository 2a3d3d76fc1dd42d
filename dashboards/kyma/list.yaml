- name: State
  widget: Badge
  source: '$exists(status.state) ? status.state : "Unknown"'
  description: status.description
  highlights:
    positive: [Ready]
    informative: [Processing, Deleting]
    warning: [Warning]
    critical: [Error]
- name: Reason
  widget: Text
  source: status.conditions[type = "Ready" and status != "True" or reason = "Expiring"].reason ~> $join(", ")
- name: Domain
  widget: Text
  source: status.domainName
- name: Version
  widget: Text
  source: status.version
