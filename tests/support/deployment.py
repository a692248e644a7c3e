"""A running site, embedded or as the Compose file lays it out, with real servers on loopback."""

import os
import secrets
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import requests
import yaml

from sightbench_judge.sandbox.libc import die_with_parent
from sightbench_judge.sandbox.usage import descendants
from tests.support import services
from tests.support.site import Site, wait_for

COMPOSE_FILE = Path(__file__).resolve().parents[2] / "docker-compose.yml"
COMPOSE = yaml.safe_load(COMPOSE_FILE.read_text())["services"]


def command_line(process):
    """Empty once the process has ended."""
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{process}/cmdline").read_text().replace("\0", " ")
    return ""


class Deployment:
    """`site` runs commands. The long-lived parts have names, and each logs to a file."""

    postgres = redis = None

    def __init__(self, folder, **environment):
        self.folder, self.port = folder, services.free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.site = Site(folder / "home", SIGHTBENCH_RETIMINGS="0", **environment)
        self.commands, self.processes = {}, {}
        folder.mkdir(parents=True, exist_ok=True)

    def start(self, name, *arguments, **environment):
        """With no arguments, as it was started before."""
        self.commands[name] = arguments or self.commands[name]
        temporary = self.folder / "temporary"
        temporary.mkdir(exist_ok=True)
        own = {
            "SIGHTBENCH_PULSE_FILE": str(self.folder / f"{name}.pulse"),
            "TMPDIR": str(temporary),
        }
        with (self.folder / f"{name}.log").open("a") as log:
            self.processes[name] = subprocess.Popen(
                [self.site.command, *map(str, self.commands[name])],
                env=self.site.environment | own | environment,
                cwd=self.folder,
                stdout=subprocess.DEVNULL,
                stderr=log,
                preexec_fn=die_with_parent,
            )

    def start_service(self, service, name=None, **environment):
        """The Compose file's own command, but on loopback."""
        local = {"0.0.0.0": "127.0.0.1", "8000": self.port}
        arguments = COMPOSE[service]["command"][1:]
        self.start(name or service, *(local.get(each, each) for each in arguments), **environment)

    def stop(self, name):
        process = self.processes.pop(name)
        process.send_signal(signal.SIGCONT)
        process.terminate()
        return process.wait(timeout=60)

    def below(self, name, mark=""):
        """The ids of the processes that a part has started, with `mark` in their command line."""
        found = descendants(self.processes[name].pid)
        return [process for process in found if mark in command_line(process)]

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def status(self):
        with suppress(requests.RequestException):
            reply = requests.get(f"{self.url}/api/status/", timeout=60)
            reply.raise_for_status()
            return reply.json()
        return None

    def wait_until_ready(self, workers=1):
        """Until the site answers, and so many workers serve each queue."""
        wait_for(
            lambda: (
                (status := self.status())
                and all(queue["workers"] >= workers for queue in status["queues"])
            )
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for name in list(self.processes):
            self.stop(name)


@contextmanager
def embedded(folder, runs=1, **environment):
    with Deployment(folder, **environment) as deployment:
        deployment.start("site", "serve", "--port", deployment.port, "--runs", runs)
        deployment.wait_until_ready()
        yield deployment


@contextmanager
def production(folder, workers=2, **environment):
    with ExitStack() as stack:
        postgres, redis = map(stack.enter_context, (services.Postgres(), services.Redis()))
        deployment = stack.enter_context(Deployment(folder, **environment))
        deployment.postgres, deployment.redis = postgres, redis
        deployment.site.environment |= {
            "SIGHTBENCH_URL": deployment.url,
            "SECRET_KEY": secrets.token_hex(32),
            "DATABASE_URL": postgres.new_database(),
            "REDIS_URL": redis.url,
        }
        for service in ("site", "scheduler"):
            deployment.start_service(service)
        for number in range(1, workers + 1):
            deployment.start_service("worker", f"worker-{number}")
        deployment.wait_until_ready(workers)
        yield deployment


def send(process, number):
    with suppress(ProcessLookupError):
        os.kill(process, number)
