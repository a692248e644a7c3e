import shutil

import pytest

from sightbench.site.storage import blobs
from tests.conftest import need
from tests.support import services


@pytest.fixture(scope="session")
def postgres():
    need(services.installed(), "PostgreSQL and redis-server are not installed.")
    with services.Postgres() as started:
        yield started


@pytest.fixture(scope="session")
def s3():
    need(shutil.which("minio"), "MinIO is not on the path.")
    with services.Minio() as started:
        yield started


@pytest.fixture
def folder_store(settings, tmp_path):
    """The site's files, in a folder that no other test has used."""
    settings.HOME = tmp_path / "store"
    settings.HOME.mkdir()
    blobs.store.cache_clear()
    yield blobs.store()
    blobs.store.cache_clear()


@pytest.fixture
def bucket_store(folder_store, settings, s3, monkeypatch):
    for name, value in s3.new_bucket().items():
        monkeypatch.setenv(name, value)
        if name.startswith("S3_"):
            setattr(settings, name, value)
    blobs.store.cache_clear()
    return blobs.store()


@pytest.fixture(params=["folder_store", pytest.param("bucket_store", marks=pytest.mark.slow)])
def store(request):
    return request.getfixturevalue(request.param)
