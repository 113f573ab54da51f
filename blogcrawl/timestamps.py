"""The one timestamp format of items and of the state."""

import time
from datetime import UTC, datetime


def format_timestamp(value: datetime | float | None = None) -> str:
    """Return `value`, a datetime or Unix time, as ISO 8601 in UTC. The default is the current time.

    The results have a fixed width, so that they sort as strings.
    """
    if not isinstance(value, datetime):
        value = datetime.fromtimestamp(time.time() if value is None else value, UTC)
    return value.astimezone(UTC).isoformat(timespec="seconds")
