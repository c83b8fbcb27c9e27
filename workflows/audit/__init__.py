"""The leak audit: nothing private is within a solver's reach, and no accident of form picks out the flaws.

The trials of what a solver can read fail on:

    leak: gold         a gold shape in the start state, unless it is work already done;
                       its coordinates in any text, as pixels, percentages or fractions;
                       metadata that names the label to be given
    leak: key          a private record; a flaw's name in metadata or a file name; a
                       text that lists the flawed shapes and not the sound ones
    leak: seed         the seed in decimal or hexadecimal, or the text of GOLDSEED_SEED
    leak: credentials  a password, token or key in the environment, from 8 characters
    live: leaks        any of these in what the application gives back; in the solver's
                       folder, also the passwords of other accounts

A short seed looks like any number, so the recipe is also run with a long one. In a long
text it takes three shapes or more to rule out chance.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import chain

from goldseed.fixtures.folders import Folders
from goldseed.gold.errors import truncated_list
from goldseed.gold.shapes import Record
from goldseed.gold.state import State
from goldseed.workflows.audit import answers, secrets
from goldseed.workflows.audit.tells import Tell, tells
from goldseed.workflows.audit.variants import Plantings, Variant
from goldseed.workflows.audit.visible_data import SolverVisibleData

__all__ = ["AuditResult", "Plantings", "Variant", "audit", "audit_leaks", "audit_pushed"]

_NOTHING = "pass with nothing found"


class AuditResult(Record, frozen=True):
    name: str
    expected: str
    leaks: tuple[str, ...] = ()
    """Each says where. None repeats the secret."""
    auc: float | None = None


def audit(plantings: Plantings, folders: Folders) -> Iterator[AuditResult]:
    """Audit a composed task, with its public files if it has been built."""
    yield from audit_leaks(plantings, folders)
    yield from map(_told, tells(plantings.pool()))


def audit_leaks(plantings: Plantings, folders: Folders) -> Iterator[AuditResult]:
    """The part of the audit that reads the public files and the environment."""
    variant = plantings.actual
    reach = SolverVisibleData.of(variant.exercise).with_folder(folders.public(plantings.task.id))
    searches = _searches(reach, variant, {})
    if not secrets.is_long(variant.context.seed):
        searches["seed"] = chain(searches["seed"], _long_seed_leaks(plantings))
    for done, (subject, found) in enumerate(searches.items()):
        plantings.progress(f"Searching {plantings.task.id} for leaks", done, len(searches))
        yield AuditResult(f"leak: {subject}", _NOTHING, tuple(found))


def _long_seed_leaks(plantings: Plantings) -> Iterator[str]:
    """A short seed cannot be told from any other number, so the recipe is run with a long one."""
    if other := plantings.with_long_seed():
        yield from secrets.seed(SolverVisibleData.of(other.exercise), other.context.seed)
    else:
        yield "the seed could not be searched for, since the recipe refuses long ones; ask for fewer flaws"


def audit_pushed(variant: Variant, pulled: State, folders: Folders) -> AuditResult:
    """Audit the start state as the application gave it back, and the solver's folder."""
    task = variant.context.task
    reach = SolverVisibleData.of_state(pulled).with_pushed(folders.work(task))
    made = secrets.made_for(folders.attempt(task), variant.exercise.start.accounts)
    return AuditResult("live: leaks", _NOTHING, tuple(chain(*_searches(reach, variant, made).values())))


def _searches(
    reach: SolverVisibleData, variant: Variant, credentials: Mapping[str, str]
) -> dict[str, Iterator[str]]:
    """By subject. Each runs as it is read."""
    undisclosed = reach.without(variant.exercise.disclosed)
    return {
        "gold": answers.gold(undisclosed, variant),
        "key": answers.key(undisclosed, variant),
        "seed": secrets.seed(reach, variant.context.seed),
        "credentials": secrets.credentials(reach, credentials),
    }


def _told(tell: Tell) -> AuditResult:
    low, high = tell.band
    expected = f"pass with an AUC of {low:.2f} to {high:.2f}, over {tell.flawed} flawed"
    leaks = [f"{measure.feature} (AUC {measure.auc:.2f})" for measure in tell.giveaways]
    reasons = (f"the flawed shapes are picked out by {truncated_list(leaks)}",) if leaks else ()
    return AuditResult(f"tell: {tell.family}", expected, reasons, round(tell.worst.auc, 3))
