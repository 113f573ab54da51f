import socket
import ssl
import subprocess

import pytest
from mock_server import OK, build_redirect, fetch_urls
from scrapy.exceptions import CannotResolveHostError
from scrapy.utils.defer import deferred_f_from_coro_f
from w3lib.http import basic_auth_header

from blogcrawl.middlewares import network
from blogcrawl.middlewares.failures import FailureReason
from blogcrawl.resources import get_sample_hosts

PRIVATE = FailureReason.PRIVATE_ADDRESS


@deferred_f_from_coro_f
async def test_private_ip_is_reached_only_if_a_seed_has_it(serve):
    other_ip, same_ip = serve(ip_address="127.0.0.2"), serve()
    server = serve({"/0": build_redirect(other_ip.url), "/1": build_redirect(same_ip.url)})
    assert await fetch_urls(*server.build_urls(2), other_ip.url, seeds=[server.url]) == [
        PRIVATE,
        200,
        PRIVATE,
    ]
    assert other_ip.paths == []


@pytest.mark.parametrize("host", ["localhost", "2130706433", "127.1", "[::ffff:127.0.0.1]"])
@deferred_f_from_coro_f
async def test_alias_of_private_ip_is_rejected(serve, host):
    seed_server, server = serve(ip_address="127.0.0.2"), serve()
    assert await fetch_urls(f"http://{host}:{server.server_port}/", seeds=[seed_server.url]) == [PRIVATE]
    assert server.paths == []


@deferred_f_from_coro_f
async def test_unresolvable_name_is_passed_to_the_proxy(serve, monkeypatch):
    async def resolve_host(host):
        if host not in ("inside.example", "127.0.0.2"):
            raise CannotResolveHostError(host)
        return "127.0.0.2"

    monkeypatch.setattr(network, "resolve_host", resolve_host)
    monkeypatch.setenv("http_proxy", serve().url)
    hosts = ("a.example", "b.example", "inside.example", "127.0.0.2", "localhost")
    urls = [f"http://{host}/" for host in hosts]
    assert await fetch_urls(*urls, seeds=urls[:1]) == [200, 200, PRIVATE, PRIVATE, PRIVATE]


def test_is_private_ip_accepts_only_public_unicast_addresses():
    private = "10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fd00::1 fe80::1"
    wrapped = "::ffff:10.0.0.1 64:ff9b::a00:1 ::10.0.0.1"
    assert all(map(network.is_private_ip, [*private.split(), *wrapped.split()]))
    assert not any(map(network.is_private_ip, ["93.184.216.34", "2606:2800::1", "64:ff9b::5db8:d822"]))


@deferred_f_from_coro_f
async def test_credentials_are_sent_only_to_the_seed_origin(serve):
    other = serve()
    server = serve({"/": build_redirect(other.url)})
    assert await fetch_urls(server.url + "/", seeds=[server.url.replace("//", "//me:secret@")]) == [200]
    expected_header = basic_auth_header("me", "secret").decode()
    assert {request.headers["Authorization"] for request in server.requests} == {expected_header}
    assert {request.headers["Authorization"] for request in other.requests} == {None}


@deferred_f_from_coro_f
async def test_cookie_from_a_redirect_is_returned(serve):
    def require_cookie(request):
        redirect = (302, {"Location": request.path, "Set-Cookie": "seen=1; Path=/"}, b"")
        return OK if request.headers["Cookie"] == "seen=1" else redirect

    server = serve({"/0": require_cookie, "/1": require_cookie})
    assert await fetch_urls(*server.build_urls(2)) == [200, 200]
    assert len(server.paths) == 4


@deferred_f_from_coro_f
async def test_file_url_is_rejected(serve, tmp_path):
    (tmp_path / "notes").write_text("private")
    assert await fetch_urls((tmp_path / "notes").as_uri(), seeds=[serve().url]) == [FailureReason.INVALID_URL]


@deferred_f_from_coro_f
async def test_closed_port_is_a_connection_failure(serve):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert await fetch_urls(f"http://127.0.0.1:{unused.getsockname()[1]}/") == [FailureReason.CONNECTION]


@deferred_f_from_coro_f
async def test_untrusted_or_mismatched_certificate_is_rejected(serve, tmp_path, monkeypatch):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    command += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    matching, mismatched = serve(tls_context=context), serve(ip_address="127.0.0.2", tls_context=context)
    assert await fetch_urls(matching.url) == [FailureReason.CERTIFICATE]
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    assert await fetch_urls(matching.url, mismatched.url) == [200, FailureReason.CERTIFICATE]


@deferred_f_from_coro_f
async def test_sample_blogs_are_served_without_delay_from_their_own_directory():
    urls = [f"https://{host}/" for host in sorted(get_sample_hosts())]
    results = await fetch_urls(*urls, urls[0] + "..%2fplot-nine.example/", DOWNLOAD_DELAY=1000)
    assert results == [200, 200, 200, FailureReason.HTTP_ERROR]
