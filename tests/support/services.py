"""Real PostgreSQL, Redis and MinIO servers, each in a scratch folder on a free loopback port.

`python -m tests.support.services COMMAND...` runs a command with DATABASE_URL set to a new server.
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import requests

from tests.support.site import wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def program(name):
    """Debian keeps PostgreSQL's programs off the path."""
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return shutil.which(name) or (str(debian[-1]) if debian else None)


def installed():
    return bool(program("initdb") and program("redis-server"))


class Server:
    """Runs inside a `with` block, and leaves nothing behind."""

    stop_signal = signal.SIGTERM
    user = None

    def __enter__(self):
        self.port = free_port()
        # Not under pytest's folder, which other users cannot enter.
        self.folder = Path(tempfile.mkdtemp(prefix="sightbench-service-"))
        self.prepare()
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        log = self.folder / "log"
        with log.open("a") as output:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, user=self.user, stdout=output, stderr=output
            )
        wait_for(lambda: self.process.poll() is not None or self.answers())
        assert self.process.poll() is None, log.read_text()

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait(timeout=60)

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Postgres(Server):
    stop_signal = signal.SIGINT  # Its fast shutdown, which cuts clients off.
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.

    def prepare(self):
        if self.user:
            shutil.chown(self.folder, self.user)
        options = "-D data -U sightbench --auth trust --no-sync --encoding UTF8 --locale C.UTF-8"
        subprocess.run(
            [program("initdb"), *options.split()],
            cwd=self.folder,
            user=self.user,
            check=True,
            capture_output=True,
        )

    def command(self):
        options = f"-D data -h 127.0.0.1 -p {self.port} -c unix_socket_directories= -c fsync=off"
        return [program("postgres"), *options.split()]

    def answers(self):
        ready = [program("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        return subprocess.call([*ready, "-U", "sightbench", "-d", "postgres"]) == 0

    def new_database(self):
        """The DATABASE_URL of an empty database."""
        name = f"site_{secrets.token_hex(4)}"
        options = f"-h 127.0.0.1 -p {self.port} -U sightbench {name}"
        subprocess.run([program("createdb"), *options.split()], check=True)
        return f"postgres://sightbench@127.0.0.1:{self.port}/{name}"


class Redis(Server):
    def command(self):
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def empty(self):
        with socket.create_connection(("127.0.0.1", self.port)) as connection:
            connection.sendall(b"FLUSHALL\r\n")
            assert connection.recv(16) == b"+OK\r\n"


class Minio(Server):
    _KEY = "sightbench"

    def command(self):
        # Without the last two, it would ask its makers for updates and open a port to all.
        given = f"ROOT_USER={self._KEY} ROOT_PASSWORD={self._KEY} UPDATE=off BROWSER=off"
        options = f"server data --address 127.0.0.1:{self.port} --certs-dir certs"
        return ["env", *(f"MINIO_{each}" for each in given.split()), "minio", *options.split()]

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def answers(self):
        return super().answers() and requests.get(f"{self.url}/minio/health/cluster", timeout=60).ok

    def new_bucket(self):
        """The environment of a site that keeps its files in an empty bucket here."""
        import boto3

        bucket = f"site-{secrets.token_hex(4)}"
        session = boto3.Session(self._KEY, self._KEY, region_name="us-east-1")
        session.client("s3", endpoint_url=self.url).create_bucket(Bucket=bucket)
        return {
            "S3_BUCKET": bucket,
            "S3_ENDPOINT_URL": self.url,
            "AWS_ACCESS_KEY_ID": self._KEY,
            "AWS_SECRET_ACCESS_KEY": self._KEY,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }


if __name__ == "__main__":
    with Postgres() as postgres:
        environment = os.environ | {"DATABASE_URL": postgres.new_database()}
        sys.exit(subprocess.call(sys.argv[1:], env=environment))
