"""Fifty readers on loopback ask for pages and images with no pause, while methods are uploaded
and run: for a minute in production mode, and for 15 seconds on an embedded site.
"""

import itertools
import re
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random
from statistics import quantiles
from typing import NamedTuple

import requests

from benchmarks.drill.contest import Contest
from benchmarks.figures import Figure
from sightbench.site.demo.tile_photos import PATTERN, write_tile_photos
from tests.support.deployment import embedded, production

READERS = 50
EMPTY_VIEW = "/health/live/"
_MOST_REQUESTS = 5000  # For each reader.
PAGES = (
    *("/", "/datasets/", "/datasets/tiles/", "/methods/", "/status/", "/runs/1/"),
    *("/boards/tiles-a/", "/boards/tiny/", "/api/boards/tiny/leaderboard/", "/api/runs/"),
    *("/static/css/site.css", "/health/ready/", EMPTY_VIEW),
)


class Reply(NamedTuple):
    path: str
    problem: str
    seconds: float


def measure(folder):
    write_tile_photos(folder / "tiles", each=5)
    for deploy, span_s in ((production, 60), (embedded, 15)):
        with deploy(folder / deploy.__name__) as deployment:
            replies, uploads = read_during_uploads(deployment, folder / "tiles", span_s)
        mode, failed = deploy.__name__.capitalize(), [each for each in replies if each.problem]
        assert not failed, failed[:5]
        what = f"{mode}: answered, during {uploads} submissions"
        yield Figure(what, len(replies) - len(failed), "requests", "sent", len(replies), "all")
        floor = _p95_ms(each for each in replies if each.path == EMPTY_VIEW)
        what = f"{mode}: reply time, p95"
        yield Figure(what, _p95_ms(replies), "ms", "an empty view, under the same load", floor)


def _p95_ms(replies):
    return 1000 * quantiles((reply.seconds for reply in replies), n=20)[-1]


def read_during_uploads(deployment, tiles, span_s):
    site, contest = deployment.site, Contest(deployment, teams=5)
    site.run("dataset", "import", tiles, "--name", "tiles", "--pattern", PATTERN, "--public")
    site.run("board", "create", "tiles-a", "--dataset", "tiles", "--protocol", "regime-a")
    site.run("evaluate", "tiles-a", "hog-svm")
    gallery = requests.get(f"{deployment.url}/datasets/tiles/", timeout=60).text
    pictures = re.findall(r'<img[^>]* src="(/datasets/[^"]+)"', gallery)
    assert pictures
    paths, deadline = [*PAGES, *pictures[:4]], time.monotonic() + span_s

    def read(seed):
        random, replies = Random(seed), []
        with requests.Session() as session:
            while (started := time.monotonic()) < deadline and len(replies) < _MOST_REQUESTS:
                path, problem = random.choice(paths), ""
                try:
                    session.get(deployment.url + path, timeout=30).raise_for_status()
                except requests.RequestException as error:
                    problem = str(error)
                replies.append(Reply(path, problem, time.monotonic() - started))
        return replies

    with ThreadPoolExecutor(READERS) as pool:
        readings, uploads = pool.map(read, range(READERS)), 0
        while time.monotonic() < deadline:
            contest.upload(uploads, shift=uploads)
            uploads += 1
            time.sleep(2)
        replies = list(itertools.chain.from_iterable(readings))
    contest.wait_until_idle()
    assert not contest.jobs("verdict <> 'ok'")
    return replies, uploads
