def suspend(cluster, connector):
    connector.set_spec(suspend=True)
    connector.wait_for("Warning", "Suspended")
