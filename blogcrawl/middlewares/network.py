"""Prevents links, redirects, feeds and sitemaps from reaching the user's private network."""

import asyncio
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any, Self
from urllib.parse import urlsplit

from cachetools import LRUCache
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.httpobj import urlparse_cached
from twisted.internet.error import DNSLookupError

from blogcrawl.middlewares.caches import HOST_CACHE_SIZE
from blogcrawl.middlewares.failures import FailureReason, RequestError

IP_ADDRESS_KEY = "blogcrawl_ip_address"  # In Request.meta: the host's IP address, or None if it is unknown.
INITIATOR_KEY = (
    "blogcrawl_initiator"  # In Request.meta: the origin of the page whose script made the request.
)
NAT64_NETWORK = ip_network("64:ff9b::/96")
PROXIED_DNS_TIMEOUT = 3  # seconds


class PrivateNetworkMiddleware:
    """Rejects a request to a non-public IP address, unless a seed is at that IP address."""

    def __init__(self) -> None:
        self._seed_hosts: set[str] = set()
        self._seed_ip_addresses: set[str] = set()
        self._unresolvable_hosts: LRUCache[str, None] = LRUCache(HOST_CACHE_SIZE)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls()
        crawler.signals.connect(middleware.spider_opened, signals.spider_opened)
        return middleware

    def spider_opened(self, spider: Any) -> None:
        self._seed_hosts = {urlsplit(seed.url).hostname for seed in spider.seed_list.seeds}

    async def process_request(self, request: Request) -> None:
        url = urlparse_cached(request)
        if url.scheme not in ("http", "https") or not (host := url.hostname):
            raise RequestError(FailureReason.INVALID_URL, "not an http or https URL")
        is_seed = host in self._seed_hosts
        # A page's scripts can read a response, so they must not reach the private hosts of other seeds.
        is_cross_site = (
            INITIATOR_KEY in request.meta and urlsplit(request.meta[INITIATOR_KEY]).hostname != host
        )
        if not request.meta.get("proxy"):
            ip: str | None = await resolve_host(host)
        else:
            ip = None if is_seed and not is_cross_site else await self._resolve_behind_proxy(host)
        request.meta[IP_ADDRESS_KEY] = ip
        if ip is None or not is_private_ip(ip):
            return
        if is_seed and not is_cross_site:
            self._seed_ip_addresses.add(ip)
        elif is_cross_site or (ip not in self._seed_ip_addresses and ip not in self._seed_hosts):
            raise RequestError(FailureReason.PRIVATE_ADDRESS, "host has a private IP address")

    async def _resolve_behind_proxy(self, host: str) -> str | None:
        """Return None for a name that cannot be resolved here. The proxy may be able to resolve it."""
        if host.removesuffix(".").rpartition(".")[2] == "localhost":
            return "127.0.0.1"
        if host in self._unresolvable_hosts:
            return None
        try:
            return await asyncio.wait_for(resolve_host(host), PROXIED_DNS_TIMEOUT)
        except CannotResolveHostError, TimeoutError:
            self._unresolvable_hosts[host] = None
            return None


async def resolve_host(host: str) -> str:
    """Return the IP address of `host` from Scrapy's caching resolver, which the connection also uses."""
    from twisted.internet import reactor  # A module-level import would install the default reactor.

    if ":" in host:
        return host
    try:
        return await maybe_deferred_to_future(reactor.resolve(host))  # type: ignore[arg-type]
    except (DNSLookupError, UnicodeError) as error:
        raise CannotResolveHostError(host) from error


@lru_cache(HOST_CACHE_SIZE)
def is_private_ip(text: str) -> bool:
    """Whether `text` is anything but a public unicast address, after unwrapping IPv4 from IPv6."""
    ip = ip_address(text)
    if isinstance(ip, IPv6Address):
        ip = IPv4Address(ip.packed[-4:]) if ip in NAT64_NETWORK else ip.ipv4_mapped or ip
    return not ip.is_global or ip.is_multicast or ip.is_reserved or getattr(ip, "is_site_local", False)
