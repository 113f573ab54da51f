"""WARC and WACZ files for tests. warcio writes them, so that the reader is not tested against itself."""

from io import BytesIO
from zipfile import ZipFile

from warcio import StatusAndHeaders
from warcio.warcwriter import WARCWriter


def build_record(
    url,
    body,
    headers=None,
    *,
    status="200 OK",
    date="2024-01-01T00:00:00Z",
    gzip=True,
    record_type="response",
    **warc_headers,
):
    """Return one record with an HTTP response."""
    body = body.encode() if isinstance(body, str) else body
    headers = {"Content-Type": "text/html; charset=utf-8"} | (headers or {})
    writer = WARCWriter(buffer := BytesIO(), gzip=gzip)
    writer.write_record(
        writer.create_warc_record(
            url,
            record_type,
            payload=BytesIO(body),
            length=len(body),
            http_headers=StatusAndHeaders(status, list(headers.items()), "HTTP/1.1"),
            warc_headers_dict={"WARC-Date": date} | warc_headers,
        )
    )
    return buffer.getvalue()


def build_site_records(site, **options):
    """Return the records of a site's home page, feed and posts."""
    responses = {path: site.respond(path) for path in ["/", "/feed.xml", *site.posts]}
    return [
        build_record(site.url + path, body, headers, **options)
        for path, (_, headers, body) in responses.items()
    ]


def build_wacz(contents_by_name):
    with ZipFile(buffer := BytesIO(), "w") as package:
        for name, content in contents_by_name.items():
            package.writestr(name, content)
    return buffer.getvalue()
