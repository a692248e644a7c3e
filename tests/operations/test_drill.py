import pytest

from benchmarks.drill import run_drill
from tests.conftest import need
from tests.support import services
from tests.support.deployment import embedded, production


@pytest.mark.slow
@pytest.mark.parametrize("deploy", [embedded, production])
def test_no_fault_loses_or_repeats_a_submission(deploy, tmp_path):
    need(deploy is embedded or services.installed(), "PostgreSQL and Redis are not installed.")
    with deploy(tmp_path, SIGHTBENCH_LEASE_S="4", SIGHTBENCH_RETRY_PAUSE_S="0.5") as deployment:
        outcome = run_drill(deployment, submissions=16, seed=1)
    assert outcome.complaints == []
    assert outcome.accepted == 16
    assert outcome.retried
