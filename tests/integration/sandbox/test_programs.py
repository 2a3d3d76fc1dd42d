import asyncio
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from application_connector.errors import ExplainedError
from application_connector.sandbox import download
from application_connector.sandbox import programs as pinned
from application_connector.sandbox.workspace import LOOPBACK, free_port
from tests.harness.tools import ensure_test_programs


@pytest.fixture
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


@pytest.fixture
def no_rattler(monkeypatch):
    monkeypatch.setattr(download, "rattler", None)


def test_cached_programs_need_no_rattler(programs, no_rattler):
    assert vars(ensure_test_programs()) == vars(programs)
    assert pinned.cached_helm() == programs.helm


def test_both_helms_are_the_pinned_ones(programs):
    for helm, version in ((programs.helm, "v4.2.0"), (programs.helm3, "v3.19.0")):
        assert version in subprocess.check_output([helm, "version"], text=True)


def test_without_the_extra_the_error_names_it(empty_cache, no_rattler):
    with pytest.raises(ExplainedError, match=r"application-connector\[sandbox\]"):
        download.ensure_programs()


def test_offline_the_error_says_so_and_nothing_counts_as_cached(empty_cache, monkeypatch):
    monkeypatch.setattr(download, "CHANNEL", f"http://{LOOPBACK}:{free_port()}/channel")
    monkeypatch.setenv("NO_PROXY", LOOPBACK)
    with pytest.raises(ExplainedError, match=r"Cannot fetch helm 4\.2\.0.*check the network"):
        download.fetch(pinned.HELM)
    assert pinned.cached_helm() is None


def test_a_cache_that_cannot_be_written_is_explained(monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
    with pytest.raises(ExplainedError, match="XDG_CACHE_HOME"):
        download.ensure_programs()


def test_concurrent_fetches_download_once(empty_cache, monkeypatch):
    downloads = []

    async def install(bundle, _):
        downloads.append(bundle)
        await asyncio.sleep(0.05)
        bundle.prefix.mkdir()

    monkeypatch.setattr(download, "_install", install)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(download.fetch, [pinned.HELM] * 4))
    assert downloads == [pinned.HELM]
