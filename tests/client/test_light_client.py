"""`pip install ./client` in a fresh environment, used against a running site."""

import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from PIL import Image

from sightbench.core.tasks import TASKS
from sightbench.site.demo.tile_photos import PATTERN
from sightbench.site.demo.tiles import CLASSES, draw_tile
from tests.support.site import Site

pytestmark = pytest.mark.slow
HERE = Path(__file__).parent
CHECKOUT = HERE.parents[1]
SYSTEMS = ["linux", "macos", "windows"]
CHATTY = """
import os, sys, time
class Method:
    def __init__(self, way): self.way = way
    def fit(self, examples): print("fitted", repr(sys.stdin.read()))
    def classify(self, image):
        if self.way == "exit": os._exit(3)
        time.sleep(20 if self.way == "hang" else 1 / 0)
"""
FAILING = """
import json, sightbench
board = sightbench.connect().board("hasty")
print(json.dumps([board.evaluate("chatty.py", {"way": way}) for way in ("raise", "exit", "hang")]))
"""


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", CHECKOUT / "client"], check=True)
    return folder


@pytest.fixture(scope="module")
def served(migrated_home, tile_photos, tmp_path_factory):
    site = Site(shutil.copytree(migrated_home, tmp_path_factory.mktemp("served") / "home"))
    site.run("dataset", "import", tile_photos, "--name=tiles", f"--pattern={PATTERN}", "--public")
    create = ("board", "create", "--dataset=tiles", "--protocol=regime-a", "--set=train=4")
    site.run(*create, "tiles-a")
    site.run(*create, "hasty", "--set=query_s=2")
    token = site.json("user", "add", "ada", "--role", "researcher")["token"]
    with site.serving() as serving:
        yield site, {"SIGHTBENCH_SERVER": serving.url, "SIGHTBENCH_TOKEN": token}


@pytest.fixture
def client(environment, served, tmp_path, monkeypatch, request):
    """Its command, on the system that the test names. The method's process is on that one too."""
    system = getattr(request, "param", "linux")
    hook = next(environment.glob("lib/*/site-packages")) / "sitecustomize.py"
    if system != "linux":
        hook.write_text(f"{(HERE / 'other_systems.py').read_text()}\nbecome({system!r})")
    monkeypatch.chdir(tmp_path)
    variables = served[1] | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    client = Site(tmp_path / "home", environment / "bin/sightbench", **variables)
    can_fork = python(client, "-c", "import os; print(int(hasattr(os, 'fork')))")
    assert can_fork == (system != "windows")
    yield client
    hook.unlink(missing_ok=True)


def python(client, *arguments):
    done = Site(client.home, client.command.with_name("python"), **client.environment).run(
        *arguments
    )
    assert "sitecustomize" not in done.stderr
    return json.loads(done.stdout)


def test_it_takes_at_most_15_packages_and_150_mb(environment, client):
    names = [each["name"].lower() for each in python(client, "-m", "pip", "list", "--format=json")]
    kilobytes = int(subprocess.check_output(["du", "-sk", environment]).split()[0])
    print(f"{len(names)} packages and {kilobytes * 1024 / 1e6:.0f} MB")
    assert len(names) <= 15 and {"pip", "sightbench-client"} <= set(names)
    assert "django" not in names
    assert kilobytes * 1024 <= 150e6
    assert not list(environment.glob("lib/*/site-packages/sightbench/site"))


@pytest.mark.parametrize("client", SYSTEMS, indirect=True)
def test_the_notebook_gets_the_sites_score_and_its_row(client, served):
    rows = python(client, HERE / "run_notebook.py", CHECKOUT / "examples/submitting.ipynb")
    for key in ("score", "score_interval", "folds", "code_hash", "dataset_hash", "folds_hash"):
        assert rows["here"][key] == rows["there"][key]
    assert 0.2 < rows["here"]["score"] < 1
    shown = client.json("board", "show", "tiles-a", "--all")
    assert rows["there"]["run"] in [row["run"] for row in shown]
    assert shown == served[0].json("board", "show", "tiles-a", "--all")


@pytest.mark.parametrize("client", SYSTEMS, indirect=True)
def test_its_commands_work(client):
    version = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["version"]
    assert client.run("--version").stdout == f"sightbench-client {version}\n"
    assert [board["name"] for board in client.json("board", "list")] == ["hasty", "tiles-a"]
    assert client.json("contest", "list") == []
    assert "submit" in client.run("contest", "--help").stdout  # It loads each of them.
    barring = "contest", "manage", "reinstate", "cup", "--team=bo"
    assert "Traceback" not in client.run(*barring, check=False).stderr
    client.run("method", "new", "mine")
    assert [each["verdict"] for each in client.json("method", "check", "mine")] == ["ok"] * 3
    assert client.json("submit", "tiles-a", "mine")[0]["verdict"] == "ok"
    assert "mine" in client.run("board", "show", "tiles-a", "--all").stdout
    Image.fromarray(draw_tile("red-bolt")).save("tile.png")
    (row,) = client.json("predict", "tiles-a", "mine", "tile.png", "--draw", "drawn")
    assert row["answer"] in CLASSES and Path("drawn/tile.png.jpg").exists()


@pytest.mark.parametrize("client", SYSTEMS, indirect=True)
def test_a_failing_method_gets_its_verdict_and_its_log(client):
    Path("chatty.py").write_text(CHATTY)
    raised, exited, hung = python(client, "-c", FAILING)
    assert (raised["verdict"], raised["score"]) == ("error", None)
    assert "ZeroDivisionError" in raised["message"] and "fitted ''" in raised["log"]
    assert "exited with code 3" in exited["message"]
    assert hung["verdict"] == "time-limit"


@pytest.mark.parametrize("task", [task for task in TASKS if task != "classify"])
def test_every_starter_runs_on_what_it_has(client, task):
    client.run("method", "new", "mine.py", "--task", task)
    assert [each["message"] for each in client.json("method", "check", "mine.py")] == [""] * 3


def test_the_rest_says_that_it_needs_the_whole_product(client):
    client.run("method", "new", "needy")
    Path("needy/method.toml").write_text('requirements = ["scikit-image"]')
    for words in (
        *("serve", "migrate", "evaluate tiles-a mine", "board create x", "dataset list"),
        *("contest export cup", "method check hsg-knn", "method check needy"),
    ):
        done = client.run(*words.split(), check=False)
        assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
        assert "needs the full package" in done.stderr
    assert "pip install scikit-image" in done.stderr
    assert "serve" not in client.run("--help").stdout
