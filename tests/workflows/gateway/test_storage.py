"""Signed links to a MinIO that only the gateway can reach."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from goldseed.seeders.label_studio import LabelStudioSeeder
from tests.workflows.gateway.rig import BROWSER, gateway_for


class Server(BaseHTTPRequestHandler):
    """As Label Studio it redirects to a signed link. As MinIO it answers with what a signature covers."""

    def do_GET(self):
        signed = self.path.startswith("/bucket/")
        self.send_response(200 if signed else 303)
        if not signed:
            self.send_header("Location", f"{self.server.storage}/bucket/a.jpg?Signature=a%2Fb")
        self.end_headers()
        self.wfile.write(f"http://{self.headers['Host']}{self.path} {self.headers['Cookie']}".encode())


@contextmanager
def serving(storage=""):
    with ThreadingHTTPServer(("127.0.0.1", 0), Server) as server:
        server.storage = storage
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_picture_comes_through_the_gateway_as_it_was_signed(folders, monkeypatch):
    with serving() as storage, serving(storage) as label_studio:
        monkeypatch.setattr(LabelStudioSeeder, "storage_address", lambda seeder: storage)
        with gateway_for("qa-T14", folders, label_studio) as gateway:
            solver = httpx.Client(headers=BROWSER, cookies={"sessionid": "a"}, follow_redirects=True)
            picture = solver.get(f"{gateway.url}/tasks/1/resolve/")
            assert str(picture.url).startswith(gateway.url)
            assert picture.text == f"{storage}/bucket/a.jpg?Signature=a%2Fb None"
            assert solver.put(picture.url).status_code == 403
