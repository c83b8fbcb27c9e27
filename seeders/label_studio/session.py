"""One account's connection to a server. Every failure of the SDK or the network becomes our own here."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any
from urllib.parse import urlsplit

import httpx

from goldseed.gold.errors import GoldseedError, TransientError, UnreachableError
from goldseed.seeders.remote import Json
from goldseed.seeders.retrying import busy_error, poll

TIMEOUT = httpx.Timeout(300, connect=10)
GREETING_SECONDS, IMPORT_SECONDS = 30, 1800

_PAGE = 1000
_PROJECT_FIELDS = (
    "id,title,created_by,label_config,maximum_annotations,sampling,model_version,total_annotations_number"
)
_CHECK_ADDRESS = "Check --url or LABEL_STUDIO_URL."


class LoginRefusedError(UnreachableError):
    """The server does not accept the credentials."""

    detail = ""
    """Its reason, in brackets after a space."""


class MissingError(UnreachableError):
    """The server has nothing at that path."""


class BrokenError(TransientError):
    """The server answered 500: it may be busy, or unable ever to do what was asked."""


class _Http(httpx.Client):
    def __init__(self, url: str) -> None:
        loopback = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
        # A proxy in the environment could not reach our loopback, and should not see its passwords.
        super().__init__(base_url=url, timeout=TIMEOUT, trust_env=not loopback)
        self.url = url

    def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        try:
            response = super().send(request, **options)
            response.read()
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            mend = "Start it, or check --url or LABEL_STUDIO_URL."
            raise UnreachableError(f"cannot reach Label Studio at {self.url} ({error})", mend) from error
        except httpx.RequestError as error:
            problem = f"the reply of {self.url} to {_named(request)} was lost ({type(error).__name__})"
            raise TransientError(problem, "Run the command again.") from error
        if failure := self._failure(response):
            raise failure
        return response

    def _failure(self, response: httpx.Response) -> GoldseedError | None:
        status = response.status_code
        answered = f"{self.url} answered {status} to {_named(response.request)}{_detail(response)}"
        if status == 500:
            return BrokenError(answered, "Run the command again, or see the server's log.")
        if status in (408, 429) or status > 500:
            return busy_error(answered, status, response.headers)
        if status in (401, 403):
            refusal = LoginRefusedError(answered, "Check the rights of the account of LABEL_STUDIO_API_KEY.")
            refusal.detail = _detail(response)
            return refusal
        if status == 404:
            return MissingError(answered, _CHECK_ADDRESS)
        if status >= 400:
            return GoldseedError(answered, "Fix that in the task, and run the command again.")
        page = response.is_redirect or "html" in response.headers.get("Content-Type", "")
        if page and "/api/" in response.request.url.path:
            return UnreachableError(f"{answered}, with a page or a redirect for data", _CHECK_ADDRESS)
        return None


def _named(request: httpx.Request) -> str:
    # Not the query, which may hold an invitation's token.
    return f"{request.method} {request.url.path}"


def _detail(response: httpx.Response) -> str:
    if response.is_success:
        return ""
    try:
        body = response.json()
        return f" ({str(body.get('validation_errors') or body['detail'])[:300].rstrip('.')})"
    except (ValueError, KeyError, AttributeError):
        return ""


class LabelStudioClient:
    """With a token it acts as the token's account. Without, as whoever logs in by `submit`."""

    def __init__(self, url: str, token: str | None = None) -> None:
        # The SDK's generated client: its `LabelStudio` subclass adds only helpers, and loads pandas for them.
        from label_studio_sdk.base_client import LabelStudioBase
        from label_studio_sdk.core.api_error import ApiError
        from label_studio_sdk.core.client_wrapper import SyncClientWrapper

        self.http = _Http(url)
        if token is None:
            self.http.event_hooks = {"request": [lambda request: request.headers.pop("Authorization", None)]}
        connection = {"base_url": f"{url}/", "api_key": token or "none", "httpx_client": self.http}
        try:
            # Its own retries would repeat a POST whose reply was lost, and make twins.
            self.api: Any = LabelStudioBase(**connection, max_retries=0)
            self._headers = SyncClientWrapper(**connection).get_headers
        except ApiError as error:
            problem = "the token in LABEL_STUDIO_API_KEY has expired"
            raise UnreachableError(problem, "Make another on the Account & Settings page.") from error

    def whoami(self) -> Any:
        from label_studio_sdk.core.api_error import ApiError

        stranger = UnreachableError(f"{self.http.url} does not answer as Label Studio does", _CHECK_ADDRESS)
        try:
            account = self.api.users.whoami(request_options={"timeout_in_seconds": GREETING_SECONDS})
        except (MissingError, ApiError, ValueError) as error:
            raise stranger from error
        if not getattr(account, "email", None):
            raise stranger
        return account

    def submit(self, form: str, fields: Mapping[str, str], query: Mapping[str, str] | None = None) -> bool:
        """Fill in the login or sign-up form, and say whether it was accepted."""
        page = self.http.get(form, params=query)
        sent = {**fields, "csrfmiddlewaretoken": page.cookies.get("csrftoken") or ""}
        return self.http.post(form, params=query, data=sent, headers={"Referer": str(page.url)}).is_redirect

    def call(self, method: str, path: str, **options: Any) -> Any:
        """The JSON reply to a request that the SDK lacks, or whose fields its models would change."""
        return self.http.request(method, path, headers=self._headers(), **options).json()

    def projects(self) -> Iterator[Any]:
        """Every project of the organisation, oldest first."""
        for number in count(1):
            page = self.api.projects.list(page=number, page_size=100, ordering="id", include=_PROJECT_FIELDS)
            yield from page.items
            if not page.response.next:
                return

    def list_tasks(self, project: int, fields: str, **query: str) -> Iterator[Json]:
        """Some fields of a project's tasks. The SDK's own list would end on a 404, which is an error here."""
        asked = {"project": project, "include": fields, "resolve_uri": False, "page_size": _PAGE, **query}
        for page in count(1):
            reply = self.call("GET", "/api/tasks/", params=asked | {"page": page})
            yield from reply["tasks"]
            if page * _PAGE >= reply["total"]:
                return

    def stored_file(self, address: str) -> bytes | None:
        """The file that a task names, if this server holds it. No other host is sent our token."""
        path = address.removeprefix(self.http.url).removeprefix(urlsplit(self.http.url).path)
        if not path.startswith(("/data/upload/", "/data/local-files/", "/storage-data/")):
            return None
        reply = self.http.get(path, headers=self._headers())
        return reply.content if reply.is_success else None

    def tasks(self, project: int) -> list[Json]:
        """All of a project's tasks, with their annotations and predictions, in the order of their import."""
        export = self.api.projects.exports.download_sync(project, export_type="JSON", download_all_tasks=True)
        tasks = {task["id"]: task for task in json.loads(b"".join(export))}
        predicted = any(task["predictions"] for task in tasks.values())
        for task in tasks.values():
            task["predictions"] = []  # an export has only their ids
        for prediction in self.api.predictions.list(project=project) if predicted else ():
            if prediction.task in tasks:
                tasks[prediction.task]["predictions"].append(dict(prediction))
        return [tasks[id] for id in sorted(tasks)]

    def upload(self, project: int, files: list[tuple[str, bytes]]) -> list[str]:
        """Store (name, content) pairs without making tasks of them. Returns the URL of each."""
        fields = {f"file{index}": file for index, file in enumerate(files)}  # it keeps one file to a field
        path = f"/api/projects/{project}/import"
        reply = self.http.post(
            path, params={"commit_to_project": "false"}, files=fields, headers=self._headers()
        )
        ids, root = self._outcome(project, reply.json())["file_upload_ids"], urlsplit(self.http.url).path
        stored = {upload.id: upload.file for upload in self.api.files.list(project, ids=json.dumps(ids))}
        return [f"{root}/data/upload/{stored[id].split('upload/', 1)[1]}" for id in ids]

    def import_tasks(self, project: int, tasks: list[Json]) -> Json:
        """Returns the server's counts of what it stored."""
        reply = self.api.projects.import_tasks(project, request=tasks)
        return self._outcome(project, reply.dict(by_alias=True))

    def _outcome(self, project: int, reply: Json) -> Json:
        """Of an import. Community answers with it. Other editions answer with the id of a background job."""
        if reply.get("import") is None:
            return reply

        def ended() -> Any:
            job = self.api.tasks.create_many_status(project, reply["import"])
            return job if job.status in ("completed", "failed") else None

        problem = f"Label Studio did not finish an import within {IMPORT_SECONDS} s"
        job = poll(ended, IMPORT_SECONDS, UnreachableError(problem, "Check that its workers are running."))
        if job.status == "failed":
            reason = (job.error or "it gave no reason").strip()[:300]
            raise GoldseedError(f"Label Studio rejected an import: {reason}", "Fix that, and push again.")
        return dict(job)
