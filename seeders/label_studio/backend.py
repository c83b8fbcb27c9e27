"""An ML backend that answers from files: `python backend.py PORT`, in a folder that has `answers/*.json`.

Each file maps items' names to predictions. It imports the standard library alone, to start at once.
"""

from __future__ import annotations

import json
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

ANSWERS = "answers"
_MOST_BYTES = 32 << 20


def _answers() -> dict[str, Any]:
    files = sorted(Path(ANSWERS).glob("[!.]*.json"))
    return {item: answer for file in files for item, answer in json.loads(file.read_bytes()).items()}


def _reply(path: str, request: dict[str, Any]) -> dict[str, Any] | None:
    answers = _answers()
    version = next((answer["model_version"] for answer in answers.values()), "")
    if path == "/predict":
        nothing: dict[str, Any] = {"result": [], "score": 0, "model_version": version}
        return {"results": [answers.get(task["data"].get("item"), nothing) for task in request["tasks"]]}
    if path in ("", "/health", "/setup", "/webhook"):
        return {"status": "UP", "model_version": version}
    return {"versions": [version]} if path == "/versions" else None


class _Handler(BaseHTTPRequestHandler):
    """It logs no bodies: that of /setup holds an account's token."""

    timeout = 60

    def do_GET(self) -> None:
        try:
            length = int(self.headers.get("Content-Length", 0))
            body = self.rfile.read(min(max(length, 0), _MOST_BYTES))
            reply = _reply(self.path.partition("?")[0].rstrip("/"), json.loads(body or b"{}"))
        except (ValueError, KeyError, TypeError, AttributeError):
            return self.send_error(HTTPStatus.BAD_REQUEST, "Not a request of Label Studio's")
        if reply is None:
            return self.send_error(HTTPStatus.NOT_FOUND)
        content = json.dumps(reply).encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)
        return None

    do_POST = do_GET


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), _Handler).serve_forever()
