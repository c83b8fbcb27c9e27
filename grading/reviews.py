"""A reviewer's verdicts and reasons, as each application keeps them.

On CVAT each image is a job: its state is the verdict, and its open issues are the reasons. Label Studio has a
control for each. On Labelbox they are the last Approve or Reject in the review step, and the open issues.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Literal, TypeAlias

from goldseed.gold.formats.cvat.fit_to_platform import block_of
from goldseed.gold.formats.label_studio.results import CONTROL
from goldseed.gold.settings import cvat
from goldseed.gold.settings.label_studio import ACCEPT, REASON, REJECT, VERDICT
from goldseed.gold.settings.labelbox import LabelboxProject
from goldseed.gold.shapes import Record, Shape, Shapes
from goldseed.gold.state import SOLVER, Project, State

QueuePlatform: TypeAlias = Literal["cvat", "label-studio", "labelbox"]

_OTHER_WORDS = {
    "loose": r"too (large|big|wide)|oversized",
    "clipped": r"too (small|tight)|cuts? off|cropped",
    "boundary-overrun": r"overrun|too (large|big|wide)",
    "missed-part": r"too small|cuts? off|incomplete",
    "shifted": r"shift|offset|misplaced",
    "merged": r"merge",
    "wrong-class": r"\bclass\b|mislabel|(wrong|incorrect) label",
    "wrong-attribute": r"attribute",
    "filled-hole": r"\bhole",
    "missed": r"\bmiss(ing)?\b|not (marked|labell?ed|annotated)|unlabell?ed",
    "spurious": r"\bextra\b|false positive|no object",
    "duplicate": r"duplicat|double|twice",
}


class Review(Record, frozen=True):
    accepted: bool
    reasons: tuple[str, ...] = ()
    """In the reviewer's own words."""
    pin: tuple[float, float] = (0.0, 0.0)
    """Where to put an issue, in an application that needs a place. It is not graded."""


def flaws_named(text: str, types: Collection[str]) -> set[str]:
    """Those of some types of flaw that a reason names or, if it names none, describes in the usual words.

    >>> flaws_named("Missed part!", ["missed", "missed-part"]), flaws_named("far too big", ["loose"])
    ({'missed-part'}, {'loose'})
    """
    plain = " ".join(re.findall(r"[^\W_]+", text.casefold()))
    named, rest = set(), plain
    for name in sorted(types, key=len, reverse=True):
        rest, found = re.subn(rf"\b{re.escape(name.replace('-', ' '))}\b", "", rest)
        if found:
            named.add(name)
    return named or {name for name in types if name in _OTHER_WORDS and re.search(_OTHER_WORDS[name], plain)}


def reviews_in(project: Project, platform: QueuePlatform) -> dict[str, Review]:
    """By item, for those that have a verdict."""
    return {"cvat": _in_jobs, "label-studio": _in_controls, "labelbox": _in_review_step}[platform](project)


def with_reviews(start: State, reviews: Mapping[str, Review], platform: QueuePlatform) -> State:
    """A queue that has no verdicts yet, after the solver has given these."""
    write = {"cvat": _with_jobs, "label-studio": _with_controls, "labelbox": _with_review_step}[platform]
    return start.changed(lambda project: write(project, reviews))


def _in_jobs(project: Project) -> dict[str, Review]:
    reviews = {}
    for task in block_of(project).tasks:
        reasons: dict[str, list[str]] = defaultdict(list)
        for issue in (issue for issue in task.issues if not issue.resolved):
            reasons[issue.item] += [comment.text for comment in issue.comments]
        for item, job in zip(task.items, task.jobs, strict=False):  # a job to an image
            if job.state in ("completed", "rejected"):
                reviews[item] = Review(job.state == "completed", tuple(reasons[item]))
    return reviews


def _with_jobs(project: Project, reviews: Mapping[str, Review]) -> Project:
    (task,) = block_of(project).tasks
    jobs, issues = list(task.jobs), []
    for index, item in enumerate(task.items):
        if review := reviews.get(item):
            jobs[index] = jobs[index].but(state="completed" if review.accepted else "rejected")
            for reason in review.reasons:
                issues.append(cvat.Issue(item, review.pin, (cvat.Comment(SOLVER, reason),)))
    reviewed = task.but(jobs=tuple(jobs), issues=tuple(issues))
    return project.but(cvat=block_of(project).but(tasks=(reviewed,)))


def _in_controls(project: Project) -> dict[str, Review]:
    """The verdict may be in the junior's annotation or in the reviewer's own. The one saved last counts."""
    reviews = {}
    for annotation in (annotation for annotation in project.annotations if annotation.by_solver):
        chosen = defaultdict(list)
        for shape in annotation.shapes:
            chosen[shape.attributes.get(CONTROL)].append(shape.label)
        if len(chosen[VERDICT]) == 1:
            reviews[annotation.item] = Review(chosen[VERDICT] == [ACCEPT], tuple(chosen[REASON]))
    return reviews


def as_choices(review: Review) -> Shapes:
    """A review as Label Studio's controls hold it."""
    choices = [(VERDICT, ACCEPT if review.accepted else REJECT), *((REASON, why) for why in review.reasons)]
    return Shapes(Shape.tag(choice, attributes={CONTROL: control}) for control, choice in choices)


def _with_controls(project: Project, reviews: Mapping[str, Review]) -> Project:
    annotations = []
    for annotation in project.annotations:
        if review := reviews.get(annotation.item):
            annotation = annotation.but(shapes=annotation.shapes + as_choices(review), edited_by=SOLVER)
        annotations.append(annotation)
    return project.but(annotations=tuple(annotations))


def _in_review_step(project: Project) -> dict[str, Review]:
    settings = project.labelbox or LabelboxProject()
    return {
        item: Review(verdict == "approve", settings.issues.get(item, ()))
        for item, verdict in settings.verdicts.items()
    }


def _with_review_step(project: Project, reviews: Mapping[str, Review]) -> Project:
    settings = LabelboxProject(
        verdicts={item: "approve" if review.accepted else "reject" for item, review in reviews.items()},
        issues={item: review.reasons for item, review in reviews.items() if review.reasons},
    )
    return project.but(labelbox=settings)
