"""What is seeded where, playing the other accounts, and taking it all away again."""

from __future__ import annotations

from goldseed.fixtures.build import Build
from goldseed.fixtures.folders import AT, Folders, warn_if_closed
from goldseed.gold.errors import InputError, UnreachableError, warn
from goldseed.gold.shapes import Record
from goldseed.gold.source import Progress, silent
from goldseed.gold.state import State
from goldseed.seeders.base import Mark, Options
from goldseed.seeders.retrying import retried
from goldseed.workflows.deployment import Deployment, Receipt, receipts
from goldseed.workflows.scoring import find_pushed_task, last_placement


class PushStatus(Record, frozen=True, omit_defaults=False):
    task: str
    platform: str
    state: str
    work: str
    condition: str
    """In a word or two: untouched, touched, archive, gone, server stopped or unreachable."""
    touched: bool | None = None
    url: str | None = None
    instance: str | None = None
    caveats: tuple[str, ...] = ()


class Cleaned(Record, frozen=True):
    task: str
    platform: str
    removed: int
    instance: str | None = None


def pushed_tasks(folders: Folders, platform: str | None = None) -> list[tuple[str, Folders]]:
    """The tasks that have a receipt, each with its folders: of one instance if it is named, else of all."""
    warn_if_closed([folders.out, *folders.out.glob("*/private")])
    paths = folders.out.glob("*/private/receipts/[!.]*.json")
    names = sorted({path.parents[2].name.partition(AT) for path in paths if platform in (None, path.stem)})
    return [(task, folders.but(instance=name)) for task, _, name in names if folders.instance in ("", name)]


def status(folders: Folders = Folders()) -> list[PushStatus]:
    """Every push that has a receipt, and whether somebody has worked on it. No server is started."""
    return [_standing(receipt, own) for task, own in pushed_tasks(folders) for receipt in receipts(task, own)]


def _standing(receipt: Receipt, folders: Folders) -> PushStatus:
    standing = PushStatus(receipt.task, receipt.platform, receipt.state, receipt.work, "archive")
    standing = standing.but(instance=folders.instance or None, caveats=receipt.caveats)
    if receipt.archive:
        return standing
    try:
        place = Deployment.as_pushed(receipt.task, receipt.platform, folders, Options())
        if place.seeder.archives():
            return standing.but(condition="unreachable")
        if place.seeder.asleep():
            return standing.but(condition="server stopped")
        url, mark = place.seeder.connect(), place.mark()
        if mark is None:
            return standing.but(condition="gone", url=url)
        touched = _work_since(mark, place, folders) is not None
    except (UnreachableError, InputError) as error:
        warn(f"{receipt.task}: {error}")
        return standing.but(condition="unreachable", url=receipt.options.url)
    return standing.but(condition="touched" if touched else "untouched", touched=touched, url=url)


def _work_since(mark: Mark, place: Deployment, folders: Folders) -> State | None:
    key, built = place.kept_key(mark.start), Build.find(place.task, folders)
    return place.work_since(mark, key.start if key else built.start if built else State())


def clean(
    name: str,
    folders: Folders = Folders(),
    *,
    platform: str | None = None,
    options: Options = Options(),
    progress: Progress = silent,
) -> Cleaned:
    """Remove what the task's pushes and its solver made. Any work is first kept: a capture and its files."""
    task = find_pushed_task(name, folders, platform)
    place = last_placement(task, platform, folders, options, progress)
    reachable = not place.seeder.archives() and not place.never_used()
    if reachable:
        retried(place.seeder.connect)
    with folders.locked(task.id):
        mark = place.mark() if reachable else None
        if mark and (work := _work_since(mark, place, folders)):
            place.keep_work(work, mark.start, mark)
        removed = (retried(place.seeder.remove) if reachable else 0) + place.work.remove()
        if reachable:
            place.seeder.close()
        place.forget()
    return Cleaned(task.id, place.platform, removed, folders.instance or None)
