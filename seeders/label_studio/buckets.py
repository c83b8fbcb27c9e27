"""A task's buckets, in the user's MinIO or else in a local one.

The solver has a MinIO account whose policy names the task's buckets and no others. The policy is written
before they are made, and is what `remove` goes by.
"""

from __future__ import annotations

import json
import mimetypes
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from goldseed.gold.environment import setting
from goldseed.gold.errors import GoldseedError, InputError, UnreachableError, truncated_list
from goldseed.gold.files import atomic_path, files_under
from goldseed.gold.settings.label_studio import BUCKETS, Bucket
from goldseed.seeders import accounts, local, programs
from goldseed.seeders.base import Target

_ROOT = "goldseed"
_ARN = "arn:aws:s3:::"
_READ = ["s3:GetBucketLocation", "s3:ListBucket", "s3:GetObject"]
_WRITE = ["s3:PutObject", "s3:DeleteObject"]
_MOST_BYTES = 1 << 20
"""How much of an exported annotation is read."""
_HOW_TO_INSTALL = (
    "Put `minio` on PATH (`conda install -c conda-forge minio-server`), or name your own with "
    "AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
)


class LocalMinio(local.LocalServer):
    name = "minio"
    title = "MinIO"
    usual_port = 9000

    @property
    def program(self) -> Path:
        return Path(shutil.which("minio") or accounts.cache_folder() / "programs" / "minio").absolute()

    def prepare(self) -> None:
        self.install()

    def install(self) -> None:
        """With none on PATH, take conda-forge's, if there is a client to fetch it with."""
        if self.program.exists():
            return
        client = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
        if client is None:
            raise UnreachableError("this task needs MinIO, which is not installed", _HOW_TO_INSTALL)
        self.progress("Installing MinIO from conda-forge (110 MB, once)", 0, 0)
        with tempfile.TemporaryDirectory() as folder, atomic_path(self.program) as program:
            where = ["--prefix", f"{folder}/env", "--override-channels", "--channel", "conda-forge"]
            command = [client, "create", "--yes", *where, "minio-server"]
            programs.run("install MinIO", command, self.program.with_name("minio.log"))
            shutil.copy(Path(folder, "env", "bin", "minio"), program)

    def command(self, port: int) -> list[str]:
        address = f"{local.LOOPBACK}:{port}"
        return [str(self.program), "server", "--quiet", "--certs-dir", "certs", "--address", address, "data"]

    def variables(self) -> dict[str, str]:
        root = {"MINIO_ROOT_USER": _ROOT, "MINIO_ROOT_PASSWORD": accounts.password("minio")}
        return root | {"MINIO_BROWSER": "off", "MINIO_UPDATE": "off"}


def users_minio() -> str | None:
    addresses = map(partial(accounts.server_address, None), ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"))
    return next(filter(None, addresses), None)


def _users_keys(url: str) -> tuple[str, str]:
    access, secret = map(setting, ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"))
    if not (access and secret):
        mend = "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY to an administrator's."
        raise InputError(f"there are no keys for the MinIO at {url}", mend)
    return access, secret


def solvers_keys(task: str) -> tuple[str, str]:
    return accounts.solver_of(task), accounts.password(f"minio/{accounts.solver_of(task)}")


class Buckets:
    """Making one starts the local MinIO, unless the user names their own."""

    def __init__(self, target: Target) -> None:
        from minio import Minio, MinioAdmin
        from minio.credentials.providers import StaticProvider
        from urllib3 import PoolManager, Retry

        own = users_minio()
        keys = _users_keys(own) if own else (_ROOT, accounts.password("minio"))
        self.url = own or LocalMinio(progress=target.progress).ensure().url
        self._target, self._account = target, accounts.solver_of(target.task)
        patience = Retry(8, connect=1, backoff_factor=0.2, status_forcelist=[503])  # 503 while it starts
        connection: dict[str, Any] = {
            "endpoint": urlsplit(self.url).netloc,
            "secure": self.url.startswith("https"),
            "credentials": StaticProvider(*keys),
            "http_client": PoolManager(timeout=60, retries=patience),
        }
        self._s3: Any = Minio(**connection)
        self._admin: Any = MinioAdmin(**connection)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from minio.error import MinioAdminException, MinioException
        from urllib3.exceptions import HTTPError

        try:
            yield
        except (MinioException, MinioAdminException, HTTPError) as error:
            mend = "Check that it runs, that it is MinIO, and that the keys are an administrator's."
            raise UnreachableError(f"cannot use the MinIO at {self.url} ({error!s:.200})", mend) from error

    def make(self, buckets: Sequence[Bucket]) -> None:
        """Make and fill the buckets, and the solver's account. Call `remove` first."""
        with self._explained():
            names = [bucket.name for bucket in buckets]
            if taken := [name for name in names if self._s3.bucket_exists(bucket_name=name)]:
                problem = f"the MinIO at {self.url} has {truncated_list(taken)}, which this task did not make"
                raise GoldseedError(problem, "Use another MinIO, or unset AWS_ENDPOINT_URL for a local one.")
            access, secret = solvers_keys(self._target.task)
            # A MinIO that has just started forgets a policy that is added before it has loaded its
            # accounts. It answers this request only once it has.
            self._admin.user_list()
            self._admin.policy_add(policy_name=self._account, policy=_policy(buckets))
            self._admin.user_add(access_key=access, secret_key=secret)
            self._admin.policy_set(policy_name=self._account, user=access)
            for bucket in buckets:
                self._s3.make_bucket(bucket_name=bucket.name)
                self._fill(bucket.name, self._target.public / BUCKETS / bucket.name)

    def _fill(self, bucket: str, folder: Path) -> None:
        files = files_under(folder)
        for done, path in enumerate(files):
            self._target.progress(f"Filling {bucket}", done, len(files))
            key, kind = path.relative_to(folder).as_posix(), mimetypes.guess_type(path)[0]
            self._s3.fput_object(bucket_name=bucket, object_name=key, file_path=str(path), content_type=kind)

    def remove(self) -> int:
        """Remove the task's buckets, account and policy. Returns how many buckets."""
        with self._explained():
            policy = json.loads(self._admin.policy_list()).get(self._account)
            if policy is None:
                return 0
            named = {arn.removeprefix(_ARN) for rule in policy["Statement"] for arn in rule["Resource"]}
            made = [bucket.name for bucket in self._s3.list_buckets() if bucket.name in named]
            for bucket in made:
                self._delete(bucket)
            if self._account in json.loads(self._admin.user_list()):
                self._admin.user_remove(access_key=self._account)
            self._admin.policy_remove(policy_name=self._account)
        return len(made)

    def _delete(self, bucket: str) -> None:
        from minio.deleteobjects import DeleteObject

        objects = [DeleteObject(stored.object_name) for stored in self._objects(bucket)]
        list(self._s3.remove_objects(bucket, objects))  # it deletes only as it is iterated
        self._s3.remove_bucket(bucket_name=bucket)

    def _objects(self, bucket: str) -> list[Any]:
        return list(self._s3.list_objects(bucket_name=bucket, recursive=True))

    def pulled(self, bucket: Bucket) -> Bucket:
        """The bucket with the annotations that were exported to it."""
        ids = []
        with self._explained():
            has_exports = bucket.writable and self._s3.bucket_exists(bucket_name=bucket.name)
            for stored in self._objects(bucket.name) if has_exports else ():
                with self._s3.get_object(bucket_name=bucket.name, object_name=stored.object_name) as reply:
                    content = reply.read(_MOST_BYTES)
                with suppress(ValueError, KeyError, TypeError, RecursionError):
                    if "result" in (annotation := json.loads(content)):
                        ids.append(str(annotation["id"]))
        return bucket.but(annotations=tuple(sorted(ids)))


def _policy(buckets: Sequence[Bucket]) -> dict[str, Any]:
    rules = [
        {
            "Effect": "Allow",
            "Action": _READ + _WRITE * bucket.writable,
            "Resource": [f"{_ARN}{bucket.name}", f"{_ARN}{bucket.name}/*"],
        }
        for bucket in buckets
    ]
    return {"Version": "2012-10-17", "Statement": rules}
