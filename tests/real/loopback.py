"""Starting programs on loopback, and crawling what they serve."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
# Without this, an installed copy could silently run the checkout's code.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
ENVIRONMENT |= {"no_proxy": ",".join(["localhost", *(f"127.0.0.{n}" for n in range(1, 10))])}


def run_program(*command, cwd, environment=ENVIRONMENT):
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting for {condition}"
        time.sleep(0.05)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def run_daemon(*command, cwd, is_ready):
    with (
        (cwd / f"{Path(command[0]).name}.log").open("w") as log,
        subprocess.Popen(command, cwd=cwd, env=ENVIRONMENT, stdout=log, stderr=log) as process,
    ):
        try:
            wait_until(lambda: process.poll() is not None or is_ready())
            assert process.poll() is None, Path(log.name).read_text()
            yield process
        finally:
            process.terminate()


class FileHandler(SimpleHTTPRequestHandler):
    def log_request(self, *_):
        self.server.agents.append(self.headers["User-Agent"])

    def log_message(self, *_):
        pass


@contextmanager
def serve_directory(directory, address="127.0.0.1"):
    with ThreadingHTTPServer((address, 0), partial(FileHandler, directory=directory)) as server:
        server.url, server.agents = f"http://{address}:{server.server_port}/", []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def copy_checkout(directory):
    """Copy the working tree's files that are under version control."""
    for name in run_program(
        "git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT
    ).splitlines():
        if (CHECKOUT / name).is_file():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (CHECKOUT / name).copy(directory / name)
    return directory


def read_items(output):
    return [json.loads(line) for line in output.read_bytes().splitlines()] if output.exists() else []


def crawl_new_items(seed, output, *options):
    """Crawl into `output` as a scheduled run does, and return the items that the run added."""
    before = len(read_items(output))
    arguments = ["-a", f"seeds={seed}", "-o", output, "-s", "DOWNLOAD_DELAY=0", *options]
    environment = ENVIRONMENT | {"PYTHONPATH": str(CHECKOUT)}
    run_program(
        sys.executable,
        "-m",
        "blogcrawl",
        "crawl",
        "blogs",
        *arguments,
        cwd=output.parent,
        environment=environment,
    )
    return read_items(output)[before:]
