"""Usage: kill_removal.py URL DIRECTORY. Runs `remove_url` on copies, and kills each run at a later call."""

import os
import shutil
import signal
import sys
from itertools import count
from pathlib import Path

from blogcrawl.corpus.removal import remove_url

# The C functions after which something may have changed on disk.
DURABLE_CALLS = {"replace", "fsync", "commit", "__exit__", "close", "fetchone", "unlink"}


def remove_until_killed(url, directory, kill_index):
    call_indexes = count()

    def count_call(frame, event, function):
        if event != "c_return" or function.__name__ not in DURABLE_CALLS:
            return
        if not isinstance(function.__self__, str) and next(call_indexes) == kill_index:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(count_call)
    remove_url(url, directory / "posts.jsonl.state", [])
    os._exit(0)


if __name__ == "__main__":
    for kill_index in count():
        directory = shutil.copytree(sys.argv[2], Path(f"{sys.argv[2]}-killed-{kill_index}"))
        if not os.fork():
            remove_until_killed(sys.argv[1], directory, kill_index)
        if os.waitstatus_to_exitcode(os.wait()[1]) != -signal.SIGKILL:
            break
