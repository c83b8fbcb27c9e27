"""Proving many tasks, and their proofs as JUnit XML, which CI servers display."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from goldseed.fixtures.folders import Folders
from goldseed.gold.errors import GoldseedError
from goldseed.gold.source import Progress, silent
from goldseed.seeders.base import Options
from goldseed.workflows.batch import Failed, Shard, run_jobs, share_of
from goldseed.workflows.overwriting import require_replaceable, write_output
from goldseed.workflows.proving import Proof, prove


def prove_many(
    names: Sequence[str],
    folders: Folders = Folders(),
    *,
    platform: str | None = None,
    seed: int | None = None,
    live: bool = False,
    options: Options = Options(),
    jobs: int | None = 1,
    shard: Shard = (1, 1),
    junit: Path | None = None,
    force: bool = False,
    progress: Progress = silent,
) -> Iterator[Proof | Failed]:
    """Yield each proof as it is done. Live proofs share servers, so they go one at a time."""
    if junit:
        require_replaceable(junit, force=force)
    names, proofs = share_of(names, shard), list[Proof | Failed]()
    each = partial(prove, folders=folders, platform=platform, seed=seed, live=live, options=options)
    outcomes = run_jobs(
        [partial(each, name) for name in names], "Proving", 1 if live else jobs, None, progress
    )
    for name, outcome in zip(names, outcomes, strict=True):
        proofs.append(Failed(name, outcome) if isinstance(outcome, GoldseedError) else outcome)
        yield proofs[-1]
    if junit:
        write_output(junit, _junit(proofs), force=force)


def _junit(proofs: Iterable[Proof | Failed]) -> bytes:
    """A suite for each task, and a case for each trial."""
    root = Element("testsuites", name="seed prove")
    root.extend(_suite(proof) for proof in proofs)
    _count(root)
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _suite(proof: Proof | Failed) -> Element:
    suite = Element("testsuite", name=_legal(proof.task))
    if isinstance(proof, Failed):
        SubElement(_case(suite, "proof"), "error", message=_legal(str(proof.error)))
    for trial in () if isinstance(proof, Failed) else proof.trials:
        case = _case(suite, trial.name)
        if not trial.ok:
            got = trial.outcome if trial.score is None else f"{trial.outcome} with {trial.score:.2f}"
            failure = SubElement(case, "failure", message=_legal(f"expected: {trial.expected}; got: {got}"))
            failure.text = _legal("\n".join(trial.reasons))
    _count(suite)
    return suite


def _case(suite: Element, name: str) -> Element:
    return SubElement(suite, "testcase", classname=suite.attrib["name"], name=_legal(name))


def _count(element: Element) -> None:
    for total, tag in {"tests": "testcase", "failures": "failure", "errors": "error"}.items():
        element.set(total, str(len(element.findall(f".//{tag}"))))


def _legal(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return "".join(char if char.isprintable() or char == "\n" else "\ufffd" for char in text)
