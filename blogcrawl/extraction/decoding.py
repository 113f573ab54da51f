"""Decodes text files that are not HTML pages, such as seed lists."""


def decode_text(data: bytes) -> str:
    """Return `data` decoded by its byte order mark, else as UTF-8 if it is valid, else by detection."""
    from turbohtml.detect import detect  # Slow to import.

    return data.decode(detect(data).codec or "utf-8", "replace").removeprefix("\ufeff")
