"""All that the latest release offered is still offered. Additions are fine, unless they are required."""

from tests.compatibility.samples import lost, sample
from tests.compatibility.scenes import metrics_of, run_every_process
from tests.harness.waiting import eventually_passes


def test_metrics_keep_their_names_types_and_labels(bare_fleet, bare_catalog):
    processes = run_every_process(bare_fleet, bare_catalog)

    def are_all_there():
        assert lost(sample("metrics"), {name: metrics_of(each) for name, each in processes.items()}) == []

    eventually_passes(are_all_there)
