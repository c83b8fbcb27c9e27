"""Comparing what was read back with what was pushed, since servers answer 200 to much that they drop."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import shapely

from goldseed.gold.errors import truncated_list
from goldseed.gold.shapes import NO_SHAPES, Shape, Shapes
from goldseed.gold.state import Project, State


def state_differences(wanted: State, found: State, tolerance: float) -> list[str]:
    """Missing projects, labels and items, and shapes that differ from what should now stand."""
    projects = {project.name: project for project in found.projects}
    differences: list[str] = []
    for project in wanted.projects:
        if project.name in projects:
            differences += _project_differences(project, projects[project.name], tolerance)
        else:
            differences.append(f"project {project.name} is missing")
    return differences


def _project_differences(wanted: Project, found: Project, tolerance: float) -> Iterator[str]:
    if labels := {label.name for label in wanted.labels} - {label.name for label in found.labels}:
        yield f"{wanted.name} lacks the labels {truncated_list(sorted(labels))}"
    if items := {item.name for item in wanted.items} ^ {item.name for item in found.items}:
        yield f"{wanted.name} differs in the items {truncated_list(sorted(items))}"
    standing = found.current()
    for item, shapes in wanted.current().items():
        if difference := shape_difference(shapes, standing.get(item, NO_SHAPES), tolerance):
            yield f"{item}: {difference}"


def changed_fields(wanted: object, found: object, *names: str) -> Iterator[str]:
    changed = (name for name in names if getattr(wanted, name) != getattr(found, name))
    return (f"its {name.replace('_', ' ')} came back changed" for name in changed)


def shape_difference(wanted: Shapes, found: Shapes, tolerance: float) -> str:
    """Why two sets of shapes are not the same but for order and ids, or "" if they are."""
    if len(wanted) != len(found):
        return f"{len(wanted)} shapes were sent and {len(found)} came back"
    edges = np.nan_to_num(shapely.bounds(found.geometry))
    order = np.argsort(edges[:, 0])
    lefts, taken = edges[order, 0], set[int]()
    for shape, own in zip(wanted, np.nan_to_num(shapely.bounds(wanted.geometry)), strict=True):
        first, stop = np.searchsorted(lefts, [own[0] - 2 * tolerance, own[0] + 2 * tolerance + 1e-9])
        near = (index for index in order[first:stop].tolist() if index not in taken)
        twin = next((index for index in near if _same(shape, found[index], tolerance)), None)
        if twin is None:
            return f"the {shape.type} {shape.label!r} at ({own[0]:g}, {own[1]:g}) came back changed"
        taken.add(twin)
    return ""


def _same(sent: Shape, back: Shape, tolerance: float) -> bool:
    if (sent.label, sent.frame) != (back.label, back.frame):
        return False
    if any(back.attributes.get(name) != value for name, value in sent.attributes.items()):
        return False
    if sent.geometry.is_empty or back.geometry.is_empty:
        return bool(sent.geometry.is_empty == back.geometry.is_empty)
    return bool(
        sent.geometry.equals_exact(back.geometry, tolerance)
        or sent.geometry.hausdorff_distance(back.geometry) <= tolerance
    )
