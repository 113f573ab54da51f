import sys
from contextlib import ExitStack

from archives import build_site_records
from blog_server import Site
from loopback import CHECKOUT, find_free_port, is_listening, run_daemon, wait_until

DASK = ("env", f"PYTHONPATH={CHECKOUT}", sys.executable, "-m", "dask")
ON_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def test_extract_on_cluster_that_loses_a_worker_gives_same_items(cli_runner, tmp_path):
    for number in range(3):
        site = Site(f"https://blog{number}.example", 900)
        (tmp_path / f"{number}.warc.gz").write_bytes(b"".join(build_site_records(site)))
    archives = sorted(tmp_path.glob("*.warc.gz"))
    cli_runner.run("extract", *archives, "-O", "local.jsonl")
    address = f"tcp://127.0.0.1:{(port := find_free_port())}"
    with ExitStack() as stack:

        def start(name, *words):
            (directory := tmp_path / name).mkdir()
            return stack.enter_context(
                run_daemon(*DASK, *words, *ON_LOOPBACK, cwd=directory, is_ready=lambda: is_listening(port))
            )

        start("scheduler", "scheduler", "--port", str(port))
        workers = [start(name, "worker", address, "--nthreads", "1", "--no-nanny") for name in "ab"]
        wait_until(lambda: (tmp_path / "scheduler/env.log").read_text().count("Register worker") == 2)
        extracting = cli_runner.start("extract", *archives, "-O", "posts.jsonl", "--dask", address)
        cli_runner.wait_for_lines(100)
        workers[0].kill()
        assert (tmp_path / "posts.jsonl").read_bytes().count(b"\n") < 2700
        cli_runner.wait_for_exit(extracting)
    assert len(cli_runner.read_items()) == 2700
    assert cli_runner.read_items() == cli_runner.read_items(name="local.jsonl")


def test_extract_reports_unreachable_scheduler(cli_runner, tmp_path):
    address = f"tcp://127.0.0.1:{find_free_port()}"
    assert (
        "Cannot connect"
        in cli_runner.run("extract", tmp_path, "-O", "posts.jsonl", "--dask", address, code=1).stderr
    )
