"""Classification of download exceptions."""

from enum import StrEnum, auto
from typing import NamedTuple

from scrapy.exceptions import IgnoreRequest
from scrapy.spidermiddlewares.httperror import HttpError


class FailureReason(StrEnum):
    """Why a request gave no usable response. The values are stored in the crawl state."""

    ROBOTS_DISALLOWED = auto()
    PRIVATE_ADDRESS = auto()
    INVALID_URL = auto()
    MEDIA_TYPE = auto()
    TOO_LARGE = auto()
    ROBOTS_UNAVAILABLE = auto()
    RATE_LIMITED = auto()
    HTTP_ERROR = auto()
    TOO_MANY_REDIRECTS = auto()
    TRUNCATED = auto()
    CONTENT_ENCODING = auto()
    TIMEOUT = auto()
    DNS = auto()
    CONNECTION = auto()
    PROXY = auto()
    TLS = auto()
    CERTIFICATE = auto()
    RENDERING = auto()
    INTERRUPTED = auto()
    UNKNOWN = auto()

    @property
    def is_permanent(self) -> bool:
        """Whether a retry would fail too, unless the site or the settings change."""
        return self in _PERMANENT_REASONS


_PERMANENT_REASONS = {
    FailureReason.ROBOTS_DISALLOWED,
    FailureReason.PRIVATE_ADDRESS,
    FailureReason.INVALID_URL,
    FailureReason.MEDIA_TYPE,
    FailureReason.TOO_LARGE,
}


class DownloadFailure(NamedTuple):
    reason: FailureReason
    message: str  # For the user. It never contains text from the server.
    retry_after: float = 0  # Seconds before the host accepts another request.


class RequestError(IgnoreRequest):
    """One of our middlewares rejected a request or its response."""

    def __init__(self, reason: FailureReason, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.failure = DownloadFailure(reason, message, retry_after)


INTERRUPTED = DownloadFailure(FailureReason.INTERRUPTED, "interrupted")
TOO_LARGE = DownloadFailure(FailureReason.TOO_LARGE, "response exceeds DOWNLOAD_MAXSIZE")
_HOSTNAME_MISMATCH = DownloadFailure(FailureReason.CERTIFICATE, "certificate is for another host")
_NO_CONNECTION = DownloadFailure(FailureReason.CONNECTION, "could not connect")

# Scrapy wraps many causes in one exception type, so they are identified by a substring of the type's name
# or of the message. The first match applies.
_FAILURES_BY_SUBSTRING = {
    "certificate verify failed": DownloadFailure(
        FailureReason.CERTIFICATE, "certificate not trusted (expired, self-signed or incomplete)"
    ),
    "VerificationError": _HOSTNAME_MISMATCH,
    "CertificateError": _HOSTNAME_MISMATCH,
    "SSL routines": DownloadFailure(FailureReason.TLS, "TLS connection failed"),
    "TunnelError": DownloadFailure(FailureReason.PROXY, "the proxy could not reach the host"),
    "CannotResolveHostError": DownloadFailure(FailureReason.DNS, "host name not found"),
    "TimeoutError": DownloadFailure(FailureReason.TIMEOUT, "timed out"),
    "ConnectionRefusedError": DownloadFailure(FailureReason.CONNECTION, "connection refused"),
    "downloader shutdown": INTERRUPTED,
    "is shutting down": INTERRUPTED,
    "the spider is closing": INTERRUPTED,
    "DownloadCancelledError": TOO_LARGE,
    "DecompressionError": DownloadFailure(FailureReason.CONTENT_ENCODING, "compressed response is corrupt"),
    "ResponseDataLossError": DownloadFailure(FailureReason.TRUNCATED, "response is truncated"),
    "max redirections": DownloadFailure(FailureReason.TOO_MANY_REDIRECTS, "too many redirects"),
    "DownloadFailedError": DownloadFailure(FailureReason.CONNECTION, "connection lost"),
    "ConnectError": _NO_CONNECTION,
    "NoRouteError": _NO_CONNECTION,
}


def classify_exception(exception: BaseException) -> DownloadFailure:
    """Return the failure that a download exception represents."""
    if isinstance(exception, RequestError):
        return exception.failure
    if isinstance(exception, HttpError):
        return DownloadFailure(FailureReason.HTTP_ERROR, f"HTTP {exception.response.status}")
    type_name = type(exception).__name__
    description = f"{type_name} {exception}"
    return next(
        (failure for substring, failure in _FAILURES_BY_SUBSTRING.items() if substring in description),
        DownloadFailure(FailureReason.UNKNOWN, f"download failed ({type_name})"),
    )
