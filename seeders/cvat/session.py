"""One account's connection to a CVAT server. No other module uses cvat-sdk's client.

Requests and replies are plain JSON. The SDK's models fit only the server of its own version (they cannot
read an older one's quality reports), and parsing thousands of shapes into them is slow.
"""

from __future__ import annotations

import base64
import copy
import io
import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any, TypeVar
from urllib.parse import quote, urlencode, urlsplit

import msgspec

from goldseed.gold.errors import GoldseedError, TransientError, UnreachableError
from goldseed.gold.formats.cvat.labels import Json
from goldseed.seeders.retrying import busy_error, poll, retried

T = TypeVar("T")
R = TypeVar("R")

TIMEOUT = (10.0, 300.0)
"""Seconds to wait for a connection, and then for each part of a reply."""
BACKGROUND_DEADLINE = 1800.0
CHUNK = 8 << 20
_CONNECTIONS = 6
_PAGE = 500


class RefusedError(UnreachableError):
    """The server understood a request and turned it down."""

    status = 0


def thread_map(work: Callable[[T], R], things: Iterable[T]) -> list[R]:
    """`work` for each thing, a few at a time. For requests that do not depend on one another."""
    with ThreadPoolExecutor(_CONNECTIONS) as pool:
        return list(pool.map(work, things))


class CvatClient:
    """Signed in as a browser is, with a session cookie, unless it is given an access token."""

    def __init__(self, url: str, account: str = "", token: str | None = None) -> None:
        from cvat_sdk.api_client import ApiClient, Configuration

        configuration = Configuration(host=url)
        # urllib3's own retries would repeat what must not be repeated, and follow redirects.
        configuration.retries = False
        configuration.connection_pool_maxsize = _CONNECTIONS
        self.url, self.account = url, account
        self._client = ApiClient(configuration, {"Authorization": f"Bearer {token}"} if token else None)
        self.organisation = ""

    def within(self, organisation: str) -> CvatClient:
        """The same session, working in an organisation, or with "" in none."""
        session = copy.copy(self)
        session.organisation = organisation
        return session

    @property
    def signed_in(self) -> bool:
        return "sessionid" in self._client.cookies

    def cookies(self) -> dict[str, str]:
        return {name: cookie.value for name, cookie in self._client.cookies.items()}

    def log_in(self, name: str, password: str, *, by: str = "username") -> None:
        self._request("POST", "auth/login", {by: name, "password": password}, repeatable=True)

    def get(self, path: str, **query: object) -> Any:
        return self._json(self._request("GET", path, query=query, repeatable=True))

    def every(self, path: str, **query: object) -> list[Json]:
        """Every page of a list, oldest first."""
        found: dict[int, Json] = {}
        page, more = 1, True
        while more:
            reply = self.get(path, **query, page=page, page_size=_PAGE)
            found |= {record["id"]: record for record in reply["results"]}
            page, more = page + 1, bool(reply["next"])
        return [found[id] for id in sorted(found)]

    def post(self, path: str, body: Json | None = None, **query: object) -> Any:
        return self._json(self._request("POST", path, body, query=query))

    def patch(self, path: str, body: Json, *, repeatable: bool = True) -> Any:
        return self._json(self._request("PATCH", path, body, repeatable=repeatable))

    def put(self, path: str, body: Json) -> None:
        self._request("PUT", path, body, repeatable=True)

    def delete(self, path: str) -> None:
        try:
            self._request("DELETE", path, repeatable=True)
        except RefusedError as error:
            if error.status != 404:
                raise

    def download(self, address: str) -> tuple[bytes, Mapping[str, str]]:
        """A file and its headers. The host in `address` is ignored: behind a proxy it may be wrong."""
        reply = self._request("GET", _api_path(address), repeatable=True)
        return reply.data, reply.headers

    def export(self, scope: str, format: str, *, images: bool) -> bytes:
        """The zip of a project, task or job, such as "tasks/3"."""
        started = self.post(f"{scope}/dataset/export", format=format, save_images=images)
        return self.download(self.wait(started, f"export {format}")["result_url"])[0]

    def post_file(self, path: str, fields: Json, name: str, content: bytes) -> Any:
        """Send a form with one small file."""

        def send() -> Any:
            file = io.BytesIO(content)  # the SDK closes it
            file.name = name
            form = {"Content-Type": "multipart/form-data"}
            return self._send("POST", f"/api/{path}", fields | {"file": file}, form)

        return self._json(retried(send, repeatable=False))

    def upload(self, path: str, name: str, stream: IO[bytes], settings: Json) -> Any:
        """Send one file of any size in chunks, by the tus protocol, and then the settings that go with it."""
        size = stream.seek(0, os.SEEK_END)
        stream.seek(0)
        tus = {"Tus-Resumable": "1.0.0"}
        about = {
            "Upload-Length": str(size),
            "Upload-Metadata": f"filename {base64.b64encode(name.encode()).decode()}",
        }
        self._request("POST", path, headers={"Upload-Start": "1"})
        place = _api_path(self._request("POST", path, headers=tus | about).headers["Location"])
        for offset in range(0, size, CHUNK):
            part = {"Upload-Offset": str(offset), "Content-Type": "application/offset+octet-stream"}
            self._request("PATCH", place, stream.read(CHUNK), headers=tus | part)
        return self._json(self._request("POST", path, settings, headers={"Upload-Finish": "1"}))

    def wait(self, started: Json, what: str) -> Json:
        """The record of a background request, once it has finished."""

        def ended() -> Json | None:
            record: Json = self.get(f"requests/{quote(started['rq_id'], safe='')}")
            return record if record["status"] in ("finished", "failed") else None

        problem = f"CVAT did not {what} within {BACKGROUND_DEADLINE:g} s"
        too_late = UnreachableError(problem, "Check that its workers are running.", path=self.url)
        record = poll(ended, BACKGROUND_DEADLINE, too_late)
        if record["status"] == "failed":
            reason = record["message"].strip().rpartition("\n")[2]
            raise GoldseedError(f"CVAT failed to {what}: {reason}", "See its workers' log.", path=self.url)
        return record

    def _request(
        self,
        method: str,
        path: str,
        body: Json | bytes | None = None,
        *,
        query: Mapping[str, object] | None = None,
        headers: Mapping[str, str] | None = None,
        repeatable: bool = False,
    ) -> Any:
        """The server's reply, if it is a success."""
        if isinstance(body, dict):  # the SDK refuses numpy's numbers
            body = msgspec.to_builtins(body, enc_hook=lambda number: number.tolist())
        target = f"/api/{path}?{urlencode(query)}" if query else f"/api/{path}"
        return retried(lambda: self._send(method, target, body, headers or {}), repeatable=repeatable)

    def _send(self, method: str, target: str, body: Json | bytes | None, headers: Mapping[str, str]) -> Any:
        from cvat_sdk.api_client.exceptions import ApiException
        from urllib3.exceptions import HTTPError, NewConnectionError

        request = f"{method} {target.partition('?')[0]}"
        if request.startswith("POST /api/invitations/"):  # an invitation's key is a secret
            request = "POST /api/invitations/KEY/accept"
        csrf = self._client.cookies.get("csrftoken")
        usual = {
            "Origin": _origin(self.url),
            "X-Organization": self.organisation or None,
            "X-CSRFToken": csrf and csrf.value,
        }
        try:
            _, reply = self._client.call_api(
                target,
                method,
                header_params={**usual, **headers},
                body=io.BytesIO(body) if isinstance(body, bytes) else body,
                _request_timeout=TIMEOUT,  # the SDK's documented options begin with an underscore
                _check_status=False,
            )
        except (NewConnectionError, ApiException) as error:  # the second is for TLS
            reason = getattr(error, "reason", None) or error.__cause__ or error
            mend = "Check the address, and that the server is running."
            raise UnreachableError(f"cannot reach CVAT ({reason})", mend, path=self.url) from error
        except HTTPError as error:
            raise TransientError(f"no reply came to {request}", "Try again.", path=self.url) from error
        if reply.status >= 300:
            raise self._error(request, reply)
        return reply

    def _error(self, request: str, reply: Any) -> GoldseedError:
        if reply.status == 429 or reply.status >= 500:
            return busy_error(f"{self.url} answered {reply.status} to {request}", reply.status, reply.headers)
        if reply.status < 400:
            problem = (
                f"it redirects to {reply.headers.get('Location', 'another address').partition('/api/')[0]}"
            )
            return UnreachableError(problem, "Give that address instead.", path=self.url)
        who = f" as {self.account}" if self.account else ""
        refusal = RefusedError(
            f"CVAT refused {request}{who}: {reply.status} {_reason(reply.data)}", path=self.url
        )
        refusal.status = reply.status
        return refusal

    def _json(self, reply: Any) -> Any:
        try:
            return msgspec.json.decode(reply.data) if reply.data else None
        except msgspec.DecodeError as error:
            raise UnreachableError(
                "it does not answer as CVAT does", "Check the address.", path=self.url
            ) from error


def _origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def _api_path(address: str) -> str:
    return address.partition("/api/")[2]


def _reason(body: bytes) -> str:
    """The words of an error, in any of the four forms that CVAT gives them."""

    def words(value: object) -> str:
        if isinstance(value, dict):
            plain = ("detail", "non_field_errors")
            return " ".join(
                words(entry) if key in plain else f"{key}: {words(entry)}" for key, entry in value.items()
            )
        return " ".join(map(words, value)) if isinstance(value, list) else str(value)

    try:
        return words(msgspec.json.decode(body))[:300]
    except msgspec.DecodeError:
        return "(not CVAT's kind of answer)"
