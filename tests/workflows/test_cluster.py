import os
import signal

import pytest
from distributed import Client, LocalCluster

from goldseed.gold.errors import UnreachableError
from goldseed.workflows import Folders, building
from tests.workflows.test_building import contents

VARIANTS = 16


@pytest.fixture(scope="module")
def cluster():
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**settings) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def test_two_workers_build_the_bytes_of_one_process_though_one_is_killed(cluster, tmp_path):
    def build(out, **how):
        return building.build_many(["qa-T04"], Folders(tmp_path, tmp_path / out), variants=VARIANTS, **how)

    spread, workers = build("spread", scheduler=cluster.scheduler.address), cluster.run(os.getpid)
    results = [next(spread)]
    busy = next(worker for worker, jobs in cluster.processing().items() if jobs)
    os.kill(workers[busy], signal.SIGKILL)
    results += spread
    assert [type(one) for one in (*results, *build("alone"))] == [building.Built] * 2 * VARIANTS
    assert contents(tmp_path / "spread") == contents(tmp_path / "alone")
    assert list((tmp_path / "spread").rglob(".partial*")) == []


def test_a_worker_with_other_code_is_noticed(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr("goldseed.fixtures.cache_keys._libraries", lambda: ["not the workers' versions"])
    with pytest.raises(UnreachableError, match="not as ours would be"):
        list(
            building.build_many(["qa-T04"], Folders(tmp_path, tmp_path), scheduler=cluster.scheduler.address)
        )
