import gc
import os
import shutil
from pathlib import Path
from unittest.mock import patch

import pytest
from django.core.cache import cache
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from hypothesis.internal.constants_ast import Constants

from sightbench.site.boards.creation import create_board
from sightbench.site.datasets.imports import import_dataset
from sightbench.site.demo.tile_photos import PATTERN, write_tile_photos
from sightbench.site.jobs.attempts import work_once
from sightbench.site.jobs.queues import QUEUES
from tests.access.world import add_people
from tests.support.index import served_index
from tests.support.site import Site

SHARED = Path(__file__).resolve().parents[2] / "shared"
NO_DATASETS = f"The real datasets are not at {SHARED}."
# CI has no time to repeat every test on PostgreSQL. Its slow ones call every address there.
RICH_IN_SQL = {"contests", "jobs", "leaderboards", "operations", "suites"}

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
hypothesis_settings.load_profile("seeded")
# It also draws the literals of whatever has been imported, so examples would vary with test order.
patch("hypothesis.internal.conjecture.providers._get_local_constants", Constants).start()


def need(present, reason):
    """Skips where something outside the project is missing. In CI that fails instead."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        uses_fixture = {"db", "transactional_db", "live_server", "django_db_setup"}
        if uses_fixture & set(item.fixturenames) or item.get_closest_marker("django_db"):
            item.add_marker("database")
            if item.path.parent.name in RICH_IN_SQL:
                item.add_marker("sql")


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped", [])
    if count := sum(NO_DATASETS in str(report.longrepr) for report in skipped):
        terminalreporter.write_line(f"{count} tests were skipped. {NO_DATASETS}", yellow=True)


@pytest.fixture(autouse=True)
def fresh_rate_limits():
    cache.clear()


@pytest.fixture(scope="session")
def shared():
    """The folder with the real datasets (`data`) and the plain recipes (`recipes`)."""
    if not SHARED.is_dir():  # No clone holds it, so this is the one skip that CI allows.
        pytest.skip(NO_DATASETS)
    return SHARED


@pytest.fixture(scope="session")
def tile_photos(tmp_path_factory):
    """72 drawn photos: 12 classes, 3 technicians, 2 of each."""
    folder = tmp_path_factory.mktemp("tiles")
    write_tile_photos(folder, each=2)
    return folder


@pytest.fixture
def dataset(db, tile_photos):
    return import_dataset(tile_photos, "tiles", pattern=PATTERN, public=True).dataset


@pytest.fixture
def board(dataset):
    """Three folds, each with 24 images to test."""
    return create_board("tiles-a", dataset, "regime-a", settings={"train": 4, "test": 2})


@pytest.fixture
def people(db):
    return add_people()


@pytest.fixture
def work(db):
    """Call it to do every queued job here, as a worker would."""

    def until_idle():
        while any(work_once(queue) for queue in QUEUES):
            pass

    return until_idle


@pytest.fixture(scope="session")
def migrated_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("migrated")
    Site(home).run("migrate")
    return home


@pytest.fixture
def site(migrated_home, tmp_path):
    return Site(shutil.copytree(migrated_home, tmp_path / "home"))


@pytest.fixture
def served(tmp_path):
    """The address at which `tmp_path` is served, with a slash at its end."""
    with served_index(tmp_path) as server:
        yield server.url


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    need(chromium, "Chromium is not on the path.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.set_default_timeout(90_000)
        yield context.new_page()


def pytest_collection_finish():
    gc.freeze()  # As the site does when it starts.
    gc.set_threshold(50_000)
