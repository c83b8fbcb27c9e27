"""The team's report: an overview for its lead, and a feedback page for each person."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from statistics import median
from urllib.parse import quote

from goldseed.fixtures.folders import Folders
from goldseed.gold.display.figures import Figure, Painter, Pen, window_round
from goldseed.gold.images import open_image
from goldseed.gold.shapes import NO_SHAPES, Shapes
from goldseed.grading.display import figure
from goldseed.grading.misses import Miss, quoted
from goldseed.workflows.overwriting import write_output
from goldseed.workflows.report import pictures
from goldseed.workflows.report.attempt import GradedAttempt, attempt_of
from goldseed.workflows.report.page import page
from goldseed.workflows.teams.common_misses import CommonMiss, common_misses
from goldseed.workflows.teams.results import PersonGraded
from goldseed.workflows.teams.sheets import rendered

_MOST_CARDS = 24
_CLOSE_UP, _LEAST_WINDOW = 400, 110
_PENS = {"gold": Pen(pictures.GOLD), "team": Pen(pictures.FAULTY, 1.2), "right": Pen(pictures.LACKING, 3)}


def report_paths(path: Path) -> tuple[Path, Path]:
    """The overview, and the folder of the feedback pages.

    >>> [place.as_posix() for place in report_paths(Path("team.html")) + report_paths(Path("team"))]
    ['team.html', 'team', 'team/index.html', 'team/people']
    """
    if path.suffix.lower() in (".html", ".htm"):
        return path, path.with_suffix("")
    return path / "index.html", path / "people"


def report_team(
    results: Sequence[PersonGraded],
    path: str | PathLike[str],
    folders: Folders = Folders(),
    *,
    force: bool = False,
) -> Path:
    """Write the overview at FILE.html, or as index.html in a folder, with a page for each person beside it.

    A person's page names nobody else. All the pages give the answers away.
    """
    overview, pages = report_paths(Path(path))
    links, begun = {}, []
    for result in (result for result in results if result.score is not None):
        attempt = attempt_of(result, folders.but(instance=result.instance or ""))
        own_page = pages / f"{result.instance}.html"
        write_output(own_page, page(attempt, result.name), force=force, private=True)
        links[result.instance] = quote(own_page.relative_to(overview.parent).as_posix())
        if result.score:  # whoever did nothing has missed everything
            begun.append(attempt)
    write_output(overview, _overview(results, links, begun), force=force, private=True)
    return overview


def _overview(
    results: Sequence[PersonGraded], links: dict[str | None, str], begun: Sequence[GradedAttempt]
) -> str:
    scores = [result.score for result in results if result.score is not None]
    planted, left = Counter[str](), Counter[str]()
    for result in (result for result in results if result.score):
        planted.update(result.flaws)
        left.update(result.flaws_left)
    common, by_class = common_misses(begun), _misses_by_class(begun)
    return rendered(
        "overview.html",
        task=results[0].task,
        results=sorted(results, key=lambda result: (result.score is None, -(result.score or 0))),
        passed=sum(result.outcome == "pass" for result in results),
        median=median(scores) if scores else None,
        has_minutes=any(result.minutes is not None for result in results),
        links=links,
        figure=figure,
        begun=len(begun),
        planted=dict(planted.most_common()),
        left=left,
        by_class=by_class,
        sorts=[sort for sort, _ in sum(by_class.values(), Counter[str]()).most_common()],
        objects=_objects_by_class(begun),
        common=len(common),
        cards=list(_cards(common[:_MOST_CARDS], begun)),
        colors=pictures,
    )


def _misses_by_class(attempts: Sequence[GradedAttempt]) -> dict[str, Counter[str]]:
    """A miss goes under the gold's class or, where there is no gold, under the class that was given."""
    misses: dict[str, Counter[str]] = defaultdict(Counter)
    for attempt in attempts:
        for note in attempt.notes:
            if label := note.miss.subject.label:
                misses[label][note.miss.what] += 1
    return dict(sorted(misses.items()))


def _objects_by_class(attempts: Sequence[GradedAttempt]) -> Counter[str]:
    objects = Counter[str]()
    for attempt in attempts:
        objects.update(attempt.source().with_role("class").all_shapes().labels)
    return objects


def _cards(
    places: Sequence[CommonMiss], attempts: Sequence[GradedAttempt]
) -> Iterator[tuple[CommonMiss, list[tuple[str, int]], Figure | None]]:
    """Each place, with how many had each sort of miss there, and a picture."""
    for place in places:
        sorts = Counter(map(_sort, place.misses.values())).most_common()
        yield place, sorts, _picture(place, attempts[next(iter(place.misses))])


def _sort(miss: Miss) -> str:
    if miss.right and miss.yours and miss.right[0].label != miss.yours[0].label:
        return f"taken for {quoted(miss.yours[0].label)}"
    return miss.what


def _picture(place: CommonMiss, attempt: GradedAttempt) -> Figure | None:
    item, path = attempt.items.get(place.item), attempt.media.get(place.item)
    if not (item and item.media in ("image", "slide") and path and path.is_file()):
        return None
    misses, pixels, painter = list(place.misses.values()), open_image(path), Painter((), _PENS)
    layers = {
        "gold": attempt.source().with_role("class").shapes.get(item.name, NO_SHAPES),
        "team": Shapes(shape for miss in misses for shape in miss.yours),
        "right": misses[0].right,
    }
    if bounds := (layers["team"] + layers["right"]).bounds:
        window = window_round(bounds, _LEAST_WINDOW, pixels)
        return painter.close_up(item.name, pixels, layers, window, _CLOSE_UP)
    return painter.whole(item.name, pixels, layers, 2 * _CLOSE_UP)
