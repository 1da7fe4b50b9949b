import json
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


def _needs(program, path):
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not available")
    return path


@pytest.fixture
def needs():
    """What a test cannot do without: absent, it skips here and fails in CI."""
    return _needs


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def lease_example():
    return Path(__file__).parents[1] / "examples" / "lease"


@pytest.fixture
def write():
    """Writes text as it is, and a list of records as JSON Lines."""

    def write(name, content):
        lines = (
            content if isinstance(content, str) else "".join(json.dumps(r) + "\n" for r in content)
        )
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(dedent(lines), encoding="utf-8")
        return Path(name)

    return write


@pytest.fixture
def command(capsys, monkeypatch):
    """Runs deburr in this process. Gives the exit code and all that it printed."""
    from deburr.cli import main

    def command(*arguments):
        monkeypatch.setattr("sys.argv", ["deburr", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code or 0, "".join(capsys.readouterr())

    return command


@pytest.fixture
def published():
    return lambda name="out/clean.json": json.loads(Path(name).read_bytes(), parse_float=Decimal)


@pytest.fixture
def free_port():
    def free_port():
        with socket.create_server(("127.0.0.1", 0)) as probe:
            return probe.getsockname()[1]

    return free_port


@pytest.fixture
def start():
    """Starts a program for the length of the test, and waits until it listens at `port`."""
    processes = []

    def start(*arguments, port=None, **environment):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        processes.append(
            subprocess.Popen(list(map(str, arguments)), env=os.environ | environment, **quiet)
        )
        deadline = time.monotonic() + 60
        while port:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    return
            assert time.monotonic() < deadline, f"{arguments} did not start"
            time.sleep(0.1)

    yield start
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture
def s3(start, free_port, tmp_path, monkeypatch):
    """Serves s3://bucket on 127.0.0.1, and gives the local folder that holds its objects.

    The server caches listings, so write into that folder only before the first request.
    """
    from s3fs import S3FileSystem

    rclone = _needs("rclone, as an S3 server,", shutil.which("rclone"))
    usage = subprocess.run([rclone, "serve", "s3", "--help"], capture_output=True).stdout
    _needs("An rclone that can serve S3", rclone if b"--auth-key" in usage else None)
    bucket, port = tmp_path / "s3" / "bucket", free_port()
    bucket.mkdir(parents=True)
    options = [f"--addr=127.0.0.1:{port}", "--auth-key=key,secret", "--config="]
    start(rclone, "serve", "s3", bucket.parent, *options, port=port)
    settings = {
        "ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "ACCESS_KEY_ID": "key",
        "SECRET_ACCESS_KEY": "secret",
        "DEFAULT_REGION": "us-east-1",
        "EC2_METADATA_DISABLED": "true",
    }
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in settings.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    S3FileSystem.clear_instance_cache()  # an earlier test's client would keep its address
    return bucket


@pytest.fixture
def serving():
    """Starts `deburr serve` in the test's folder, and gives its address."""
    servers = []

    def serving(*options, **environment):
        arguments = [sys.executable, "-m", "deburr", "serve", "--port", "0", *options]
        servers.append(
            subprocess.Popen(
                arguments, stdout=subprocess.PIPE, text=True, env=os.environ | environment
            )
        )
        return servers[-1].stdout.readline().split()[-1]

    yield serving
    for server in servers:
        server.terminate()
        server.communicate()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = _needs("Chromium", shutil.which("chromium") or shutil.which("chromium-browser"))
    with sync_playwright() as playwright:
        quiet = [
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-quic",
        ]
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A tab with storage of its own. A script's error, or a breach of the CSP, fails the test."""
    page, errors = browser.new_page(), []
    page.on("pageerror", errors.append)
    page.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
    yield page
    page.close()
    assert not errors


class Database(NamedTuple):
    kind: str
    url: str
    sql: Callable[[str], list[tuple]]


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, needs):
    """An empty database: a file, or a schema of its own on the PostgreSQL server."""

    def sql(statement):
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else []

    if request.param == "sqlite":
        with closing(sqlite3.connect("offers.db", isolation_level=None)) as connection:
            yield Database("sqlite", "sqlite:///offers.db", sql)
        return
    import psycopg

    url = needs("PostgreSQL at DEBURR_TEST_POSTGRES", os.getenv("DEBURR_TEST_POSTGRES") or None)
    schema = f"s{uuid.uuid4().hex}"
    url += f"{'&' if '?' in url else '?'}options=-csearch_path%3D{schema}"
    with psycopg.connect(url, autocommit=True) as connection:
        sql(f"CREATE SCHEMA {schema}")
        yield Database("postgres", url, sql)
        sql(f"DROP SCHEMA {schema} CASCADE")


def pytest_addoption(parser):
    parser.addoption("--every-locale", action="store_true", help="read back all of Babel's locales")
