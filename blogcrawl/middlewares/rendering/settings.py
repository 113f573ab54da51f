"""The requirements and the settings of rendering."""

import os
import shutil
from importlib.util import find_spec
from typing import Any

from blogcrawl.spider_arguments import ArgumentError

INSTALL_COMMAND = "pip install 'blogcrawl[render]'"
CHROMIUM_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
# The browser has no network access of its own. Scrapy makes every request for it.
_CHROMIUM_ARGUMENTS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # The same switch in the headless shell.
)


def build_rendering_settings() -> dict[str, Any]:
    """Return the settings that enable RenderingMiddleware. Raises ArgumentError if it cannot run."""
    if not find_spec("scrapy_playwright"):
        raise ArgumentError(f"-a render=true needs the render extra. Run: {INSTALL_COMMAND}")
    if not (executable_path := next(filter(None, map(shutil.which, CHROMIUM_COMMANDS)), None)):
        raise ArgumentError(f"-a render=true needs one of these on PATH: {', '.join(CHROMIUM_COMMANDS)}.")
    return {
        "BLOGCRAWL_RENDERING_ENABLED": True,
        "PLAYWRIGHT_LAUNCH_OPTIONS": {
            "executable_path": executable_path,
            "args": list(_CHROMIUM_ARGUMENTS),
            "chromium_sandbox": os.name != "posix" or os.geteuid() != 0,  # It cannot start as root.
            "handle_sigint": False,
            "handle_sigterm": False,
        },
    }
