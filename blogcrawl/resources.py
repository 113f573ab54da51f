"""Locates the bundled data files in a checkout, an installed package or a Scrapyd egg."""

import atexit
from contextlib import ExitStack
from functools import cache
from pathlib import Path


def get_package_directory() -> Path:
    """Return the package's directory. An egg is unpacked to a temporary one."""
    if (directory := Path(__file__).parent).is_dir():
        return directory
    # Scrapyd imports straight from a zip file; its contents are unpacked for as long as the job runs.
    from importlib.resources import as_file, files

    unpacked = ExitStack()
    atexit.register(unpacked.close)
    return unpacked.enter_context(as_file(files("blogcrawl")))


PACKAGE = get_package_directory()
SAMPLES = PACKAGE / "samples"


def get_data_directory(name: str) -> Path:
    """Return `models` or `seeds`, which is inside an installed package and beside a checkout's package."""
    installed = PACKAGE / name
    return installed if installed.is_dir() else PACKAGE.parent / name


@cache
def get_sample_hosts() -> frozenset[str]:
    """Return the hosts of the sample blogs, which are the names of their directories."""
    return frozenset(directory.name for directory in SAMPLES.glob("*.example"))
