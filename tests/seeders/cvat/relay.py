"""A loopback relay in front of a CVAT server, which notes each exchange and can spoil some."""

import threading
from contextlib import contextmanager

import httpx

from tests.seeders.cvat.fixtures import TRUST
from tests.seeders.cvat.standin.web import Reply, serving

_PASSED_BACK = ("set-cookie", "location", "content-type", "content-disposition", "retry-after")


def throttled(forward):
    return Reply(429, {"detail": "Request was throttled."}, [("Retry-After", "0")])


def bad_gateway(forward):
    """The worse kind of 502: the server has done the work."""
    forward()
    return Reply(502, b"<h1>502 Bad Gateway</h1>")


def dropped_reply(forward):
    forward()


class Relay:
    def __init__(self, client):
        self.client, self.url = client, ""
        self.exchanges = []
        self.fault = lambda request: None
        """Given each request. Returns None, or one of the faults above."""
        self._lock = threading.Lock()

    def answer(self, request):
        with self._lock:
            fault = self.fault(request)
            return fault(lambda: self._forward(request)) if fault else self._forward(request)

    def _forward(self, request):
        self.client.cookies.clear()
        sent = self.client.request(
            request.method, request.target, headers=request.headers, content=request.body
        )
        headers = [(name, value) for name, value in sent.headers.multi_items() if name in _PASSED_BACK]
        self.exchanges.append((request, sent))
        return Reply(sent.status_code, sent.content, headers)

    def writes(self):
        """The requests so far that change something."""
        sent = (request for request, _ in self.exchanges)
        return [
            request for request in sent if request.method != "GET" and not request.path.endswith("/login")
        ]


@contextmanager
def relaying(url):
    with httpx.Client(base_url=url, timeout=120, verify=TRUST) as client:
        relay = Relay(client)
        with serving(relay.answer) as relay.url:
            yield relay
