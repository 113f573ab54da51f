import socket

import pytest
from mock_server import provide_servers


@pytest.fixture
def serve(monkeypatch):
    """`serve(routes, ip_address, tls_context)` starts a MockServer."""
    yield from provide_servers(monkeypatch)


@pytest.fixture
def loopback_dns(monkeypatch):
    """Resolves every name under .test to 127.0.0.1."""
    from twisted.internet import reactor

    def resolve(host, *args, **kwargs):
        return socket.getaddrinfo("127.0.0.1" if host.endswith(".test") else host, *args, **kwargs)

    monkeypatch.setattr(reactor.nameResolver, "_getaddrinfo", resolve)
