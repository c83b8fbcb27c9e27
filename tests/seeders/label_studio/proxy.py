"""A loopback proxy in front of the tests' server, which records requests and spoils the chosen ones."""

import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

LOST = "lost"
"""The request takes effect, and the connection closes without a reply."""
_HOP = {"connection", "content-length", "content-encoding", "transfer-encoding"}


class Proxy(ThreadingHTTPServer):
    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.upstream, self.url = upstream, f"http://127.0.0.1:{self.server_port}"
        self.transport = httpx.HTTPTransport()
        self.requests = []
        self.fault = lambda request: None
        """Told "METHOD /path?query". Returns None, LOST, or the status to answer in the server's place."""

    def once(self, pattern, fault):
        """Spoil the next request that matches. Returns a list, which holds that request once it has come."""
        hit = []

        def spoil(request):
            if not hit and re.fullmatch(pattern, request):
                hit.append(request)
                return fault() if callable(fault) else fault
            return None

        self.fault = spoil
        return hit

    def writes(self):
        return [one for one in self.requests if not one.startswith("GET")]


class _Relay(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        name = f"{self.command} {self.path}"
        self.server.requests.append(name)
        fault = self.server.fault(name)
        if isinstance(fault, int):
            return self.answer(fault, [("Retry-After", "1")], b"")
        url = self.server.upstream + self.path
        request = httpx.Request(self.command, url, headers=self.headers.items(), content=body)
        reply = self.server.transport.handle_request(request)
        content = reply.read()
        return None if fault == LOST else self.answer(reply.status_code, reply.headers.multi_items(), content)

    def answer(self, status, headers, content):
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() not in _HOP:
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = relay


@contextmanager
def proxy_to(upstream):
    with Proxy(upstream) as proxy, proxy.transport:
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
