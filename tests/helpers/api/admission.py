from application_connector.api.openapi import full_schema
from application_connector.api.spec import InvalidSpecError, Spec, parse_spec
from application_connector.sandbox.stand_ins import CONNECTOR
from tests.harness.api import RefusedError

SCHEMA = full_schema(Spec)
# What a field needs beside it to be accepted.
NEIGHBOURS = {"namespace": {"group": "cert.gardener.cloud"}}


def spec_with(path, value):
    """The least spec that has the value at a path such as `spec.patches[].target.name`."""

    def holding(field, steps):
        if not steps:
            return value
        step, *rest = steps
        if step == "[]":
            return [holding(field["items"], rest)]
        if step == "*":
            return {"key": holding(field["additionalProperties"], rest)}
        return least(field) | NEIGHBOURS.get(step, {}) | {step: holding(field["properties"][step], rest)}

    return holding(SCHEMA, path.replace("[]", ".[]").split(".")[1:])


def least(field):
    if field["type"] == "object":
        return {name: least(field["properties"][name]) for name in field.get("required", [])}
    return [] if field["type"] == "array" else field.get("example") or field["enum"][0]


def accepted_by_both(cluster, specs):
    """Counts them. Fails where only one side accepts a spec, or where storing it changes its meaning."""
    # An update, because an apply refuses nulls and a creation is delayed under a new CRD.
    resource = cluster.apply(CONNECTOR.new())

    def as_stored(spec):
        try:
            stored = cluster.replace(resource | {"spec": spec}, dry_run=True)
        except RefusedError as refusal:
            if refusal.status != 422:
                raise
            return None
        return parse_spec(stored.get("spec"))

    def as_written(spec):
        try:
            return parse_spec(spec)
        except InvalidSpecError:
            return None

    for spec in specs:
        assert as_stored(spec) == as_written(spec), spec
    return sum(as_written(spec) is not None for spec in specs)
