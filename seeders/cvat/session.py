"""One account's connection to a CVAT server. All of cvat-sdk stays behind this wall.

Requests and replies are plain JSON. The SDK's models fit only the server of its own version (they cannot
read an older one's quality reports), and parsing thousands of shapes into them is slow.
"""

from __future__ import annotations

import base64
import copy
import os
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from http.cookies import SimpleCookie
from typing import IO, Any, TypeVar
from urllib.parse import quote, urlencode, urlsplit

import msgspec

from goldseed.gold.errors import GoldseedError, TransientError, UnreachableError
from goldseed.gold.formats.cvat.labels import Json
from goldseed.seeders.remote import seconds_to_wait

T = TypeVar("T")
R = TypeVar("R")

TIMEOUT = (10.0, 300.0)
"""Seconds to wait for a connection, and then for each part of a reply."""
PAUSES = (0.1, 0.4, 1.5, 4.0)
"""Seconds before each further try of a request that can be repeated."""
LONGEST_PAUSE = 65.0
"""Enough for CVAT's throttle, which counts by the minute."""
BACKGROUND_DEADLINE = 1800.0
FIRST_POLL = 0.1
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

    def log_in(self, username: str, password: str) -> None:
        self._request("POST", "auth/login", {"username": username, "password": password}, repeatable=True)

    def get(self, path: str, **query: object) -> Any:
        return self._json(self._request("GET", path, query=query, repeatable=True))

    def every(self, path: str, **query: object) -> list[Json]:
        """Every page of a list, oldest first."""
        found: dict[int, Json] = {}
        page, more = 1, True
        while more:
            reply = self.get(path, **query, page=page, page_size=_PAGE)
            found |= {one["id"]: one for one in reply["results"]}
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

    def post_file(self, path: str, fields: Mapping[str, Any]) -> Any:
        """Send a form, in which a file is (name, content, media type)."""
        from urllib3 import encode_multipart_formdata

        body, kind = encode_multipart_formdata(fields)
        return self._json(self._request("POST", path, body, headers={"Content-Type": kind}))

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
        began = time.monotonic()
        while (waited := time.monotonic() - began) < BACKGROUND_DEADLINE:
            record: Json = self.get(f"requests/{quote(started['rq_id'], safe='')}")
            if record["status"] == "finished":
                return record
            if record["status"] == "failed":
                reason = record["message"].strip().rpartition("\n")[2]
                raise GoldseedError(
                    f"CVAT failed to {what}: {reason}", "See its workers' log.", path=self.url
                )
            time.sleep(min(FIRST_POLL + waited / 20, 2.0))
        problem = f"CVAT did not {what} within {BACKGROUND_DEADLINE:g} s"
        raise UnreachableError(problem, "Check that its workers are running.", path=self.url)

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
        """A reply of success. Whatever was throttled is tried again, and so is all that is repeatable."""
        target = f"{path}?{urlencode(query)}" if query else path
        if isinstance(body, dict):  # the SDK refuses numpy's numbers
            body = msgspec.to_builtins(body, enc_hook=lambda number: number.tolist())
        for pause in PAUSES:
            try:
                return self._attempt(method, target, body, headers or {})
            except TransientError as error:
                if not (repeatable or error.retry_after) or error.retry_after > LONGEST_PAUSE:
                    raise
                time.sleep(max(pause, error.retry_after))
        return self._attempt(method, target, body, headers or {})

    def _attempt(self, method: str, target: str, body: Json | bytes | None, more: Mapping[str, str]) -> Any:
        from cvat_sdk.api_client.exceptions import ApiException
        from urllib3.exceptions import HTTPError, NewConnectionError

        request = f"{method} /api/{target.partition('?')[0]}"
        if request.startswith("POST /api/invitations/"):  # an invitation's key is a secret
            request = "POST /api/invitations/KEY/accept"
        headers = {**self._client.get_common_headers(), "Origin": _origin(self.url), **more}
        if self.organisation:
            headers["X-Organization"] = self.organisation
        if "csrftoken" in self._client.cookies:
            headers["X-CSRFToken"] = self._client.cookies["csrftoken"].value
        address = f"{self.url}/api/{target}"
        try:
            reply = self._client.rest_client.request(
                method, address, headers=headers, body=body, _request_timeout=TIMEOUT, _check_status=False
            )
        except (NewConnectionError, ApiException) as error:  # the second is for TLS
            reason = getattr(error, "reason", None) or error.__cause__ or error
            mend = "Check the address, and that the server is running."
            raise UnreachableError(f"cannot reach CVAT ({reason})", mend, path=self.url) from error
        except HTTPError as error:
            raise TransientError(f"no reply came to {request}", "Try again.", path=self.url) from error
        for cookie in reply.headers.getlist("Set-Cookie"):
            self._client.cookies = SimpleCookie({**self._client.cookies, **SimpleCookie(cookie)})
        if reply.status >= 300:
            raise self._error(request, reply)
        return reply

    def _error(self, request: str, reply: Any) -> GoldseedError:
        if reply.status == 429 or reply.status >= 500:
            busy = TransientError(f"{request} was answered with {reply.status}", "Try again.", path=self.url)
            if reply.status == 429:
                wait = seconds_to_wait(reply.headers.get("Retry-After"))
                busy.retry_after = max(1.0 if wait is None else wait, PAUSES[0])
            return busy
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
                words(one) if key in plain else f"{key}: {words(one)}" for key, one in value.items()
            )
        return " ".join(map(words, value)) if isinstance(value, list) else str(value)

    try:
        return words(msgspec.json.decode(body))[:300]
    except msgspec.DecodeError:
        return "(not CVAT's kind of answer)"
