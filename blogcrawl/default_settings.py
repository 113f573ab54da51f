"""The default settings of the `blogs` spider. A project's settings and -s both override them."""

from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from blogcrawl.extensions.feedexport import SETTINGS as OUTPUT_SETTINGS
from blogcrawl.middlewares.settings import SETTINGS as DOWNLOAD_SETTINGS
from blogcrawl.spider_arguments import ArgumentError

CRAWL_SETTINGS: dict[str, Any] = {
    "BLOGCRAWL_MODEL": None,
    "BLOGCRAWL_OPEN_BLOGS": 512,
    # Each open blog holds only a few responses, and a prefetched one must not block the other blogs.
    "RESPONSE_MAX_ACTIVE_SIZE": 0,
    "LOG_LEVEL": "INFO",
    # These process the requests that callbacks yield, and this spider's callbacks yield none.
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
    "SPIDER_MIDDLEWARES": {
        "scrapy.spidermiddlewares.depth.DepthMiddleware": None,
        "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware": None,
        "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware": None,
        "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,
    },
}
SETTING_GROUPS = (DOWNLOAD_SETTINGS, OUTPUT_SETTINGS, CRAWL_SETTINGS)
# For a log that a person reads, in a terminal or in cron's mail, unless the user has chosen a level.
QUIET_SETTINGS = {"LOG_LEVELS": {"scrapy": "WARNING"}, "LOG_FORMAT": "%(levelname)s: %(message)s"}
# Scrapy imports each key of EXTENSIONS, even a disabled one, and this one takes a tenth of a second.
NO_REMOTE_CONTROL_SETTINGS = {"EXTENSIONS_BASE": {"scrapy.extensions.remote_control.RemoteControl": None}}
POSITIVE_SETTINGS = ("BLOGCRAWL_OPEN_BLOGS", "CONCURRENT_REQUESTS_PER_DOMAIN")


def apply_defaults(settings: BaseSettings) -> None:
    """Set the defaults at the priority of an add-on. Dictionaries are merged by key."""
    has_log_level = (settings.getpriority("LOG_LEVEL") or 0) > SETTINGS_PRIORITIES["addon"]
    is_quiet = not settings["LOG_FILE"] and not has_log_level
    groups = [*SETTING_GROUPS, QUIET_SETTINGS] if is_quiet else [*SETTING_GROUPS]
    if (settings.getpriority("REMOTE_CONTROL_ENABLED") or 0) < SETTINGS_PRIORITIES["addon"]:
        groups.append(NO_REMOTE_CONTROL_SETTINGS)
    for group in groups:
        for name, value in group.items():
            if isinstance(settings[name], BaseSettings):
                settings[name].update(value, "addon")
                # Scrapy applies the project's settings again, which would undo a merge of equal priority.
                settings.set(name, settings[name], (settings.getpriority(name) or 0) + 1)
            else:
                settings.set(name, value, "addon")


def validate_settings(settings: BaseSettings) -> None:
    """Raise ArgumentError for a mistyped BLOGCRAWL setting, or for an invalid number.

    Scrapy would ignore the first, and fail on the second only after -O has truncated the output.
    """
    defaults = {name: value for group in SETTING_GROUPS for name, value in group.items()}
    for name in map(str, settings):
        if name.upper().startswith("BLOGCRAWL") and name not in defaults:
            [closest_name] = get_close_matches(name.upper(), defaults, n=1, cutoff=0)
            raise ArgumentError(f"There is no setting {name}. Did you mean {closest_name}?")
    for name, default in defaults.items():
        if type(default) in (int, float):
            minimum = int(name in POSITIVE_SETTINGS)
            get_number = settings.getint if minimum or name == "CONCURRENT_REQUESTS" else settings.getfloat
            with suppress(ValueError):
                if get_number(name) >= minimum:
                    continue
            value = settings[name]
            settings.set(name, default, settings.getpriority(name) or 0)  # Lets Scrapy start, and then stop.
            raise ArgumentError(f"The setting {name} takes a number from {minimum} up, not {value!r}.")
