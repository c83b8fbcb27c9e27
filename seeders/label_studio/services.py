"""The ML backend and the MinIO that a task has the solver connect, and a project's connections to them."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from goldseed.gold.files import write_atomic
from goldseed.gold.formats.label_studio.annotation import to_results
from goldseed.gold.settings.label_studio import (
    ML_URL,
    S3_URL,
    Backend,
    LabelStudioProject,
    Services,
    Storage,
)
from goldseed.gold.state import Project, State
from goldseed.seeders import accounts, local
from goldseed.seeders.base import Target
from goldseed.seeders.label_studio import backend
from goldseed.seeders.label_studio.buckets import Buckets, LocalMinio, solvers_keys, users_minio
from goldseed.seeders.label_studio.config import settings_of
from goldseed.seeders.label_studio.session import LabelStudioClient


class LocalBackend(local.LocalServer):
    name = "ml-backend"
    title = "the ML backend"
    usual_port = 9090

    def answers(self, task: str) -> Path:
        return self.home / backend.ANSWERS / f"{accounts.keeper_of(task)}.json"

    def command(self, port: int) -> list[str]:
        return [sys.executable, "-I", backend.__file__, str(port)]


def services_of(project: Project) -> Services:
    return settings_of(project).services


def _plain(url: str) -> str:
    return url.strip().rstrip("/").lower().replace("//localhost", f"//{local.LOOPBACK}")


class TaskServices:
    """One task's ML backend and buckets, as the Label Studio at `url` sees them."""

    def __init__(self, target: Target, url: str) -> None:
        self._target, self._nearby = target, urlsplit(_plain(url)).hostname == local.LOOPBACK
        self._backend = LocalBackend(progress=target.progress)

    @cached_property
    def _buckets(self) -> Buckets:
        return Buckets(self._target)

    def address(self, default: str) -> str:
        """Where Label Studio is to find ML_URL or S3_URL. One on another machine cannot use our loopback."""
        if default == ML_URL:
            given, server = accounts.server_address(None, "GOLDSEED_ML_URL"), self._backend.last()
        elif default == S3_URL:
            given = accounts.server_address(None, "GOLDSEED_S3_URL") or users_minio()
            server = LocalMinio().last()
        else:
            return default
        return given or (server.url if server and self._nearby else default)

    def _known_as(self, default: str, url: str | None) -> str:
        return default if _plain(url or "") == _plain(self.address(default)) else url or ""

    def make(self, state: State) -> None:
        for services in map(services_of, state.projects):
            if services.buckets:
                self._buckets.make(services.buckets)
        self.start(state)

    def start(self, state: State) -> dict[str, str]:
        """See that the services run. Returns where each listens, by its name."""
        every, running = [services_of(project) for project in state.projects], {}
        answers = {
            prediction.item.name: {
                "result": to_results(prediction.shapes, prediction.item),
                "score": prediction.score,
                "model_version": prediction.author,
            }
            for services in every
            for prediction in services.model
        }
        if answers:
            with local.locked(self._backend.home / "lock", lambda: None):
                write_atomic(self._backend.answers(self._target.task), json.dumps(answers))
            running["ML backend"] = self._backend.ensure().url
        if any(services.buckets for services in every):
            running["MinIO"] = self._buckets.url
        return running

    def remove(self, state: State) -> int:
        self._backend.answers(self._target.task).unlink(missing_ok=True)
        used = any(services_of(project).buckets for project in state.projects) and (
            users_minio() or LocalMinio().last()
        )
        return self._buckets.remove() if used else 0

    def notes(self, state: State) -> Iterator[str]:
        """Lines for access.md."""
        for services in map(services_of, state.projects):
            if services.model:
                yield f"ML backend: {self.address(ML_URL)}"
            if services.buckets:
                access, secret = solvers_keys(self._target.task)
                yield f"S3 endpoint: {self.address(S3_URL)}"
                yield f"Access key ID: {access}"
                yield f"Secret access key: {secret}"

    def connect_backend(self, session: LabelStudioClient, project: int, wanted: Backend) -> None:
        """Connect a model, and retrieve its predictions for every task."""
        url = self.address(wanted.url)
        session.api.ml.create(project=project, title="model", url=url, is_interactive=wanted.interactive)
        everything = {"all": True, "excluded": []}
        session.api.actions.create(
            id="retrieve_tasks_predictions", project=project, selected_items=everything
        )

    def connect_storage(
        self, session: LabelStudioClient, project: int, wanted: Storage
    ) -> Callable[[], object]:
        """Add a storage, with the solver's keys. Returns the call that syncs it."""
        access, secret = solvers_keys(self._target.task)
        storages = _storages(session, wanted.target)
        made = storages.create(
            project=project, title=wanted.bucket, bucket=wanted.bucket, prefix=wanted.prefix,
            s3endpoint=self.address(wanted.endpoint), regex_filter=wanted.regex, use_blob_urls=True,
            aws_access_key_id=access, aws_secret_access_key=secret,
            **({} if wanted.target else {"presign": wanted.presign}),
        )  # fmt: skip
        return partial(storages.sync, made.id)

    def pulled(
        self, session: LabelStudioClient, project: int, settings: LabelStudioProject
    ) -> LabelStudioProject:
        """`settings` with the project's connections to the services that it has."""
        services = settings.services
        if services.model:
            models = session.api.ml.list(project=project)
            backends = [Backend(self._known_as(ML_URL, model.url), model.is_interactive) for model in models]
            settings = settings.but(backends=tuple(backends))
        if services.buckets:
            buckets = tuple(map(self._buckets.pulled, services.buckets))
            storages = (
                self._storage(found, target)
                for target in (False, True)
                for found in _storages(session, target).list(project=project)
            )
            settings = settings.but(storages=tuple(storages), services=services.but(buckets=buckets))
        return settings

    def _storage(self, found: Any, target: bool) -> Storage:
        return Storage(
            found.bucket or "",
            self._known_as(S3_URL, found.s3endpoint),
            target,
            prefix=found.prefix or "",
            regex="" if target else found.regex_filter or "",
            presign=not target and bool(found.presign),
            synced=found.last_sync_count,
        )


def _storages(session: LabelStudioClient, target: bool) -> Any:
    return session.api.export_storage.s3 if target else session.api.import_storage.s3
