"""What Labelbox's documentation leaves open, as experiments for a trial. They cost one data row, once."""

from __future__ import annotations

from collections.abc import Iterator

from goldseed.gold.settings.labelbox import Batch, Consensus, Dataset, LabelboxCatalog, LabelboxProject
from goldseed.gold.state import Annotation, State
from goldseed.seeders.labelbox import ontologies
from goldseed.seeders.trial import BOX, ITEM, LABELLED, PROJECT, Experiment


def experiments() -> Iterator[Experiment]:
    yield Experiment("Do imported labels read back, and go to review?", LABELLED)
    relabelled = LABELLED.with_work({ITEM.name: BOX})
    yield Experiment("Can a member add a label to a labelled row?", LABELLED, relabelled)
    predicted = PROJECT.but(predictions=(Annotation(ITEM.name, BOX, "model"),))
    yield Experiment("Do pre-labels read back?", State((predicted,)))

    bare = LabelboxProject(ontologies.derived(PROJECT))
    batch = Batch("all", (ITEM.name,), 2, Consensus(2, 1.0))
    shared = bare.but(consensus=True, batches=(batch,))
    yield Experiment("Can consensus be enabled after a project is made?", _state(bare), _state(shared))
    owed = {"ana": {ITEM.name: BOX}, "ben": {ITEM.name: BOX.shifted(2, 2)}}
    start, solved = _state(bare.but(owed=owed)), _state(shared.but(owed=owed))
    yield Experiment("Do imported labels get consensus scores?", start, solved)


def _state(settings: LabelboxProject) -> State:
    project = PROJECT.but(items=(ITEM,) if settings.batches else (), labelbox=settings)
    return State((project,), labelbox=LabelboxCatalog((Dataset(PROJECT.name, (ITEM,)),)))
