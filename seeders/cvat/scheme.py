"""A project's labels on the server, and the ids that its API wants in place of their names."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from goldseed.gold.formats.core.placeholders import UNLABELLED
from goldseed.gold.formats.cvat.annotations import KINDS
from goldseed.gold.formats.cvat.labels import Json, label_from_wire, label_to_wire
from goldseed.gold.labels import Label
from goldseed.seeders.cvat.session import CvatClient


class Scheme:
    def __init__(self, found: Sequence[Json]) -> None:
        self.labels = tuple(label_from_wire(label) for label in found)
        self._by_name = {label["name"]: label for label in found}
        every = [part for label in found for part in (label, *label["sublabels"])]
        self._names = {label["id"]: label["name"] for label in every}
        self._attributes = {
            attribute["id"]: attribute["name"] for label in every for attribute in label["attributes"]
        }

    def id(self, name: str) -> int:
        return int(self._by_name[name or UNLABELLED]["id"])

    def with_ids(self, wire: Json) -> Json:
        return {
            kind: [_with_ids(shape, self._by_name[shape["label"]]) for shape in wire[kind]] for kind in KINDS
        }

    def with_names(self, wire: Json) -> Json:
        """The same annotations, to which names have been added in place."""
        for shape in (part for kind in KINDS for whole in wire[kind] for part in _parts(whole)):
            if "label_id" in shape:
                shape["label"] = self._names[shape["label_id"]]
            for value in shape["attributes"]:
                value["name"] = self._attributes.get(value["spec_id"], "")
        return wire


def _parts(wire: Json) -> Iterator[Json]:
    yield wire
    for part in (*wire.get("shapes", ()), *wire.get("elements", ())):
        yield from _parts(part)


def _with_ids(wire: Json, label: Json) -> Json:
    ids = {attribute["name"]: attribute["id"] for attribute in label["attributes"]}
    sent = wire | {
        "attributes": [{"spec_id": ids[v["name"]], "value": v["value"]} for v in wire["attributes"]]
    }
    if sent.pop("label", None):
        sent["label_id"] = label["id"]
    if "shapes" in wire:
        sent["shapes"] = [_with_ids(keyframe, label) for keyframe in wire["shapes"]]
    if "elements" in wire:
        joints = {joint["name"]: joint for joint in label["sublabels"]}
        sent["elements"] = [_with_ids(element, joints[element["label"]]) for element in wire["elements"]]
    return sent


def read_scheme(admin: CvatClient, **parent: int) -> Scheme:
    """The labels of a `project_id` or a `task_id`."""
    return Scheme(admin.every("labels", **parent))


def write_labels(
    author: CvatClient, project: int, scheme: Scheme, before: Sequence[Label], after: Sequence[Label]
) -> None:
    """Rename, change and add labels. A new name in the place of one that is gone counts as a renaming."""
    old, kept = {label.name: label for label in before}, {label.name for label in after}
    for index, label in enumerate(after):
        former = old.get(label.name)
        if former is None and index < len(before):
            there = before[index]
            former = there if there.name not in kept and there.joints == label.joints else None
        if former is None:
            author.patch(f"projects/{project}", {"labels": [label_to_wire(label)]}, repeatable=False)
        elif former != label:
            changes = {key: value for key, value in label_to_wire(label).items() if key != "sublabels"}
            author.patch(f"labels/{scheme.id(former.name)}", changes)
