"""The guard, with a made-up resolver and transport: nothing here opens a socket."""

import io
import ipaddress
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st
from urllib3 import HTTPResponse

from hermes.errors import UsageError
from hermes.fetching.client import Client
from hermes.fetching.errors import FetchError, RefusedError
from hermes.fetching.exchange import Request, typed_request
from hermes.fetching.guard import is_public
from hermes.settings import load_settings

PUBLIC = "93.184.216.34"


@pytest.fixture(autouse=True)
def _no_sockets(monkeypatch):
    for name in ("socket", "getaddrinfo"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("the network was used"))


class Network:
    def __init__(self, names=(), redirects=()):
        self.names = {"news.test": [PUBLIC], "wiki.test": ["10.1.2.3"], **dict(names)}
        self.redirects = dict(redirects)
        self.reached = []
        self.headers = []

    def client(self, **flags):
        return Client(load_settings(**flags), self.resolve, self)

    def resolve(self, host):
        """As the system's resolver does, take every spelling of a number."""
        if host in self.names:
            return self.names[host]
        return [host if ":" in host else socket.inet_ntoa(socket.inet_aton(host))]

    def send(self, request, address, timeout):
        self.reached.append(address)
        self.headers.append(request.headers)
        location = self.redirects.get(request.url)
        headers = {"Location": location} if location else {}
        return HTTPResponse(io.BytesIO(b"ok"), headers, 302 if location else 200, preload_content=False)


PRIVATE_HOSTS = [
    *("127.0.0.1", "127.1", "2130706433", "0x7f.0.0.1", "0177.0.0.1", "0.0.0.0", "wiki.test", "WIKI.test:8080"),
    *("10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.169.254", "100.100.100.200", "168.63.129.16", "192.0.0.192"),
    *("224.0.0.1", "[::1]", "[::]", "[fd00:ec2::254]", "[fe80::1]", "[fec0::1]", "[ff02::1]", "[::ffff:10.0.0.1]"),
    *("[::127.0.0.1]", "[64:ff9b::a9fe:a9fe]", "[2002:7f00:1::]", "news.test@10.0.0.1", "10.0.0.1\\@news.test"),
]


@pytest.mark.parametrize("host", PRIVATE_HOSTS)
def test_neither_a_link_nor_a_redirect_reaches_a_private_address(host):
    network = Network(redirects={"http://news.test/a": f"http://{host}/secret"})
    for request in (Request(f"http://{host}/secret"), typed_request("http://news.test/a")):
        with pytest.raises(RefusedError, match="private address"):
            network.client().fetch(request)
    assert network.reached == [PUBLIC]


@pytest.mark.parametrize("url", ["file:///etc/passwd", "ftp://news.test/", "gopher://news.test/", "http://[bad/"])
def test_a_redirect_leads_only_to_the_web(url):
    network = Network(redirects={"http://news.test/a": url})
    with pytest.raises(RefusedError):
        network.client().fetch(Request("http://news.test/a"))
    assert network.reached == [PUBLIC]


def test_one_private_address_among_public_ones_refuses_the_name():
    with pytest.raises(RefusedError):
        Network({"mixed.test": [PUBLIC, "10.0.0.1"]}).client().fetch(Request("http://mixed.test/"))


def test_a_typed_server_permits_its_own_links_and_no_others():
    network = Network({"other.test": ["10.1.2.3"]})
    client = network.client()
    permit = client.fetch(typed_request("http://wiki.test/feed")).permit
    assert client.fetch(Request("http://wiki.test/a", permit)).body == b"ok"
    assert client.fetch(Request("https://wiki.test/a", permit)).body == b"ok"
    for url in ("http://wiki.test:9200/", "http://other.test/"):
        with pytest.raises(RefusedError):
            client.fetch(Request(url, permit))


def test_a_typed_name_that_turns_private_does_not_take_its_links_along():
    network = Network()
    permit = network.client().fetch(typed_request("http://news.test/feed")).permit
    network.names["news.test"] = ["169.254.169.254"]
    with pytest.raises(RefusedError):
        network.client().fetch(Request("http://news.test/latest/meta-data", permit))
    assert network.reached == [PUBLIC]


@pytest.mark.parametrize("allowed", ["wiki.test", "*.test", "10.1.2.3", "10.0.0.0/8"])
def test_the_user_can_allow_a_host(allowed):
    client = Network().client(allow_hosts=allowed)
    assert client.fetch(Request("http://wiki.test/")).body == b"ok"
    with pytest.raises(RefusedError):
        client.fetch(Request("http://192.168.0.1/"))


def test_an_allowed_host_that_is_no_host_is_a_wrong_setting():
    with pytest.raises(UsageError, match="allow_hosts"):
        Network().client(allow_hosts="http://wiki.test")


def test_credentials_stay_with_their_server():
    redirects = {"https://news.test/a": "https://cdn.test/b", "https://cdn.test/b": "http://news.test/c"}
    network = Network({"cdn.test": [PUBLIC]}, redirects)
    network.client().fetch(typed_request("https://me:pw@news.test/a"))
    assert [headers.get("Authorization") for headers in network.headers] == ["Basic bWU6cHc=", None, None]


@pytest.mark.parametrize("host", ["wiki.test", "10.0.0.1", "intranet", "metadata.google.internal", "db.localhost."])
def test_the_guard_holds_behind_a_proxy(host):
    network = Network()
    client = network.client(proxy="http://proxy.test:3128")
    with pytest.raises(RefusedError):
        client.fetch(Request(f"http://{host}/"))
    client.fetch(Request("http://known-only-to-the-proxy.test/"))
    assert network.reached == [None]


def test_a_loop_of_redirects_ends():
    with pytest.raises(FetchError, match="redirects more than"):
        Network(redirects={"http://news.test/a": "/a"}).client().fetch(Request("http://news.test/a"))


@given(st.ip_addresses(v=4))
def test_an_address_is_judged_the_same_inside_ipv6(address):
    six_to_four = ipaddress.IPv6Address(0x2002 << 112 | int(address) << 80)
    assert {is_public(str(each)) for each in (f"::ffff:{address}", f"64:ff9b::{address}", six_to_four)} == {
        is_public(str(address))
    }
