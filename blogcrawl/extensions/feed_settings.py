"""Conversion between Scrapy's FEEDS setting and `Output` records."""

import re
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePath, PureWindowsPath
from typing import Any
from urllib.parse import urlsplit

from scrapy import Spider
from scrapy.settings import BaseSettings
from w3lib.url import file_uri_to_path

from blogcrawl._compat import apply_uri_params, complete_feed_options
from blogcrawl.storage.database import StorageError
from blogcrawl.storage.files import detect_format, make_writable_directory
from blogcrawl.storage.output_reader import read_csv_header
from blogcrawl.storage.outputs import BATCH_ID_PLACEHOLDER, DOCUMENT_FORMATS, Output, find_last_batch_id

_BATCH_PLACEHOLDER = re.compile(r"(%\(batch_(?:id|time)\)\d*[ds])")
_UNIQUE_PLACEHOLDER = re.compile(r"%\((time|batch_time|_job)\)")


def add_format_suffix(argument: str) -> str:
    """Return the value of -o or -O in a form that Scrapy accepts: a.csv.gz becomes a.csv.gz:csv."""
    output_format, compression = detect_format(PurePath(argument))
    return f"{argument}:{output_format}" if compression and output_format else argument


def parse_feeds(settings: BaseSettings, uri_params: dict[str, Any]) -> list[Output]:
    """Return the outputs in the FEEDS setting, with the placeholders in `uri_params` filled in.

    Raises StorageError for an output that cannot be written.
    """
    time = datetime.now(UTC).isoformat(timespec="seconds").replace(":", "-")
    return [
        _parse_feed(str(uri), dict(options), settings, uri_params | {"time": time})
        for uri, options in settings.getdict("FEEDS").items()
    ]


def build_feeds_setting(outputs: list[Output]) -> dict[str, dict[str, Any]]:
    """Return the value of FEEDS for `outputs`. Call it after `Session.open`, which changes the files."""
    return {output.uri: build_feed_options(output) for output in outputs}


def build_feed_options(output: Output) -> dict[str, Any]:
    """Return the feed options of `output`. Scrapy only appends to a local file; the session truncates it."""
    options = {key: value for key, value in output.options.items() if key != "overwrite"}
    options["format"] = output.format
    if output.compression:
        options["postprocessing"] = ["blogcrawl.exporters.CompressionPlugin"]
        options["compression"] = output.compression
    if output.batch_template:
        options["uri_params"] = partial(_offset_batch_id, find_last_batch_id(output.batch_template))
    if output.path is None:
        can_append = not output.overwrite and urlsplit(output.uri).scheme != "s3"
        return {"mode": "append" if can_append else "overwrite"} | options
    if output.format == "csv" and output.get_size():
        options |= _build_csv_append_options(output, output.path)
    return options | {"mode": "append"}


def _offset_batch_id(offset: int, params: dict[str, Any], _spider: Spider) -> dict[str, Any]:
    return params | {"batch_id": params["batch_id"] + offset}


def _build_csv_append_options(output: Output, path: Path) -> dict[str, Any]:
    """Return the options that write no second header, and keep the columns of the existing one."""
    exporter_options = output.options.get("item_export_kwargs", {})
    options = {"item_export_kwargs": exporter_options | {"include_headers_line": False}}
    if output.is_postprocessed or exporter_options:
        return options
    header = read_csv_header(path)
    if {"id", "url", "title", "text"} & set(header):
        options["fields"] = output.options.get("fields", header)
    return options if header else {}


def _parse_feed(
    uri_template: str, options: dict[str, Any], settings: BaseSettings, uri_params: dict[str, Any]
) -> Output:
    detected_format, compression = detect_format(PurePath(uri_template))
    all_options = complete_feed_options({"format": detected_format} | options, settings)
    if not settings.getwithbase("FEED_EXPORTERS").get(all_options["format"]):
        raise StorageError(f"The output {uri_template} has an unknown format: {all_options['format']!r}.")
    has_custom_params = bool(all_options["uri_params"]) and "%(" in uri_template
    uri = uri_template if has_custom_params else _fill_placeholders(uri_template, uri_params)
    is_template = has_custom_params or bool(_BATCH_PLACEHOLDER.search(uri))
    if path := _parse_local_path(uri):
        _validate_writable(Path(str(path).partition("%(")[0] + "-") if is_template else path)
    is_stream = uri.startswith(("/dev/std", "/dev/fd/")) or bool(
        path and path.exists() and not path.is_file()
    )
    overwrite = all_options["mode"] == "overwrite"
    has_unique_name = has_custom_params or bool(_UNIQUE_PLACEHOLDER.search(uri_template))
    is_numbered = bool(path and BATCH_ID_PLACEHOLDER.search(uri)) and not (has_custom_params or overwrite)
    output = Output(
        uri=uri,
        options=options,
        format=all_options["format"],
        path=None if is_template or is_stream else path,
        batch_template=path if is_numbered and "%(batch_time)" not in uri else None,
        compression=None if "postprocessing" in options else compression,
        has_default_layout=not (all_options["fields"] or all_options["item_export_kwargs"])
        and all_options["encoding"] in (None, "utf-8"),
        overwrite=overwrite,
        has_unique_name=has_unique_name or is_numbered,
    )
    is_remote_append = urlsplit(uri).scheme in ("ftp", "ftps", "gs") and not (overwrite or has_unique_name)
    if is_remote_append and output.format in (*DOCUMENT_FORMATS, "csv"):
        raise StorageError(f"Cannot append to a remote {output.format} file. Use -O, or a .jsonl output.")
    return output


def _fill_placeholders(uri_template: str, uri_params: dict[str, Any]) -> str:
    """Fill in all placeholders except those of batches, which Scrapy fills in."""
    parts = _BATCH_PLACEHOLDER.split(uri_template)
    try:
        parts[::2] = [apply_uri_params(part, uri_params) for part in parts[::2]]
    except KeyError as error:
        raise StorageError(
            f"The output's name has the placeholder {error}, but no -a argument sets it."
        ) from None
    return "".join(parts)


def _parse_local_path(uri: str) -> Path | None:
    if uri.startswith("file:"):
        return Path(file_uri_to_path(uri)).absolute()
    return Path(uri).absolute() if not urlsplit(uri).scheme or PureWindowsPath(uri).drive else None


def _validate_writable(path: Path) -> None:
    try:
        if not path.exists():
            make_writable_directory(path.parent)
        elif not path.is_fifo():
            path.open("ab").close()
    except OSError as error:
        raise StorageError(f"Cannot write the output {path}: {error.strerror}.") from None
