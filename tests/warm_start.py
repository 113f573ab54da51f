"""Runs a command in a process forked from one that has done the imports, which are most of a small crawl."""

import multiprocessing
import os
import runpy
import subprocess
import sys
from tempfile import NamedTemporaryFile

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(
    ["blogcrawl.spiders.blogs", "scrapy.cmdline", "scrapy.core.downloader.handlers.http11", "tldextract"]
)


def run_warm(module, arguments, directory, environment):
    with NamedTemporaryFile("r") as stdout, NamedTemporaryFile("r") as stderr:
        streams = {1: stdout.name, 2: stderr.name}
        process = CONTEXT.Process(target=_main, args=(module, arguments, directory, environment, streams))
        process.start()
        process.join(120)
        process.kill()
        return subprocess.CompletedProcess(arguments, process.exitcode, stdout.read(), stderr.read())


def _main(module, arguments, directory, environment, streams):
    os.chdir(directory)
    os.environ.clear()
    os.environ.update(environment)
    for number, path in streams.items():
        os.dup2(os.open(path, os.O_WRONLY), number)
    sys.argv[1:] = arguments
    runpy.run_module(module, run_name="__main__")
