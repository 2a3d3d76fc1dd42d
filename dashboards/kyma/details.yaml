# Each visibility must give true or false: the dashboard shows a widget whose rule gives nothing.
# No expression has a hyphen inside a word, since the dashboard rewrites such words as field names.
header:
  - name: Operator version
    widget: Text
    source: status.version
  - name: Gateway URL
    widget: Text
    source: status.gatewayURL
    copyable: true
  - name: Ingress address
    widget: Text
    source: status.ingressAddress
    visibility: $exists($root.status.ingressAddress)
    copyable: true
  - name: Catalog URL
    widget: Text
    source: status.catalogURL
    visibility: $exists($root.status.catalogURL)
    copyable: true

status:
  header:
    - name: State
      widget: Badge
      source: '$exists(status.state) ? status.state : "Unknown"'
      highlights:
        positive: [Ready]
        informative: [Processing, Deleting]
        warning: [Warning]
        critical: [Error]
  body:
    - name: Summary
      widget: Text
      fullWidth: true
      source: >-
        $exists(status.description) ? status.description :
        $exists(status.state) ? "See the conditions." :
        "No status yet; if this lasts, check that the operator is running."
    # The two reasons left out here would be red, though they leave the module Ready. They are notes below.
    - name: Conditions
      widget: ConditionList
      fullWidth: true
      source: '[status.conditions[$not(reason in ["NotConfigured", "ClientCAMissing"])]]'
      visibility: $exists($root.status.conditions)

# Inside a card, $root is the card's own source.
health:
  - name: Pods
    widget: StatisticalCard
    source: $root
    visibility: $exists($root.status.components)
    mainValue:
      name: Ready
      source: $sum($root.status.components.ready)
    children:
      - name: Updated
        source: $sum($root.status.components.updated)
      - name: Desired
        source: $sum($root.status.components.desired)
  - name: Server certificate
    widget: StatisticalCard
    source: $root
    visibility: $exists($root.status.tls.notAfter)
    mainValue:
      name: Days left
      source: >-
        $exists($root.status.tls.notAfter) ?
        $max([0, $floor(($toMillis($root.status.tls.notAfter) - $millis()) / 86400000)])
    # Without this list the card fails.
    children: []

body:
  - name: Error
    widget: Alert
    severity: error
    source: status.description
    visibility: $exists($root.status.description) and $root.status.state = "Error"
  - name: Warning
    widget: Alert
    severity: warning
    source: status.description
    visibility: $exists($root.status.description) and $root.status.state = "Warning"
  - name: Outdated
    widget: Alert
    severity: information
    source: '"The operator has not reported on the latest change yet."'
    visibility: >-
      $exists($root.status.observedGeneration) and $root.status.observedGeneration != $root.metadata.generation
  - name: Client CA
    widget: Alert
    severity: information
    source: status.conditions[reason = "ClientCAMissing"].message
    visibility: $exists($root.status.conditions[reason = "ClientCAMissing"])
  - name: Runtime agent
    widget: Alert
    severity: information
    source: status.conditions[reason = "NotConfigured"].message
    visibility: $exists($root.status.conditions[reason = "NotConfigured"])

  # The list of conditions shows no reason and no time. A reason is Text, since a Badge would split it into words.
  - name: Needs attention
    widget: Table
    source: >-
      [status.conditions[
        (status != "True" or reason = "Expiring") and $not(reason in ["NotConfigured", "ClientCAMissing"])
      ]]
    visibility: >-
      $exists($root.status.conditions[
        (status != "True" or reason = "Expiring") and $not(reason in ["NotConfigured", "ClientCAMissing"])
      ])
    children:
      - {name: Condition, widget: Text, source: $item.type}
      - {name: Reason, widget: Text, source: $item.reason}
      - {name: Message, widget: Text, source: $item.message}
      - {name: Since, widget: Text, source: $readableTimestampWithTime($item.lastTransitionTime)}

  - name: Components
    widget: Table
    source: '[status.components]'
    visibility: $exists($root.status.components)
    children:
      - name: Deployment
        widget: ResourceLink
        source: $item.name
        resource:
          kind: '"Deployment"'
          name: $item.name
          namespace: $root.metadata.namespace
      # A status from an earlier release has no count of updated pods.
      - name: Pods
        widget: Badge
        source: >-
          $item.ready & " / " & $item.desired &
          ($min([$item.ready, $item.updated]) < $item.ready ? " (" & $item.updated & " updated)" : "")
        highlights:
          positive: $item.desired > 0 and $min([$item.ready, $item.updated]) >= $item.desired
          warning: $item.ready > 0 and $min([$item.ready, $item.updated]) < $item.desired
          critical: $item.ready = 0 and $item.desired > 0
      - {name: Image, widget: Text, source: $item.image}

  - name: Certificate
    widget: Panel
    visibility: $exists($root.status.tls)
    children:
      - name: Secret
        widget: ResourceLink
        source: $root.status.tls.secretName
        resource:
          kind: '"Secret"'
          name: $root.status.tls.secretName
          namespace: '"istio" & "-" & "system"'
      - {name: Source, widget: Text, source: $root.status.tls.source}
      - name: Expires
        widget: Text
        source: $exists($root.status.tls.notAfter) ? $readableTimestampWithTime($root.status.tls.notAfter)

  - name: Events
    widget: EventList
    filter: $matchEvents($$, $root.kind, $root.metadata.name)
    defaultType: warning
    hideInvolvedObjects: true

  - name: History
    widget: Table
    source: '[status.history]'
    visibility: $exists($root.status.history)
    children:
      - {name: Applied, widget: Text, source: $readableTimestampWithTime($item.appliedAt)}
      - {name: Generation, widget: Text, source: $item.generation}
      - {name: Version, widget: Text, source: $item.version}
      - {name: Outcome, widget: Text, source: $item.outcome}
      - {name: Reason, widget: Text, source: $item.reason}
