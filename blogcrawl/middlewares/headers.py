"""Access to Scrapy's headers as text."""

from scrapy.http import Headers


def get_header(headers: Headers, name: str) -> str:
    """Return the last value of the header `name`, or "" if there is none."""
    return (headers.get(name) or b"").decode("latin-1").strip()


def convert_headers(headers: Headers) -> dict[str, str]:
    """Return `headers` in the form of `Document.headers`.

    Repeated headers are joined by commas. X-Robots-Tag lines are joined by newlines, because the user agent
    that one line names does not apply to the next.
    """
    converted = {}
    for name, values in headers.items():
        key = name.decode("latin-1").lower()
        converted[key] = (b"\n" if key == "x-robots-tag" else b", ").join(values).decode("latin-1")
    return converted
