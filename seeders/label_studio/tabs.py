"""The Data Manager's tabs: saving them, reading them, and finding which tasks they list."""

from __future__ import annotations

import json
import operator
import re
from collections.abc import Callable, Iterable, Iterator
from statistics import fmean
from typing import Any
from urllib.parse import quote

from goldseed.gold.errors import InputError, warn
from goldseed.gold.settings.label_studio import LEAD_TIME, RESULTS, Filter, Tab
from goldseed.gold.state import Project
from goldseed.seeders.label_studio import wire
from goldseed.seeders.label_studio.session import BrokenError, LabelStudioClient
from goldseed.seeders.remote import Json

_OPERATORS: dict[str, Callable[[Any, Any], object]] = {
    "equal": operator.eq,
    "not_equal": operator.ne,
    "less": operator.lt,
    "greater": operator.gt,
    "less_or_equal": operator.le,
    "greater_or_equal": operator.ge,
    "in": lambda own, given: float(given["min"]) <= own <= float(given["max"]),
    "not_in": lambda own, given: not float(given["min"]) <= own <= float(given["max"]),
    "contains": lambda own, given: given.lower() in own.lower(),
    "regex": lambda own, given: re.search(given, own),
}


def save(session: LabelStudioClient, project: int, tab: Tab) -> None:
    offered = _columns(session, project)
    hidden = [f"tasks:{column}" for column in offered if tab.columns and column not in tab.columns]
    data = {
        "title": tab.title,
        "filters": _filters(tab),
        "ordering": [re.sub("^-?", r"\g<0>tasks:", column) for column in tab.ordering],
        "hiddenColumns": {"explore": hidden, "labeling": hidden},
    }
    session.api.views.create(project=project, data=data)


def _filters(tab: Tab) -> Json:
    items = [
        {
            "filter": f"filter:tasks:{condition.column}",
            "operator": condition.operator,
            "type": condition.type,
            "value": condition.value,
        }
        for condition in tab.filters
    ]
    return {"conjunction": tab.conjunction, "items": items}


def _columns(session: LabelStudioClient, project: int) -> list[str]:
    """Those that the table offers."""
    columns = session.call("GET", "/api/dm/columns/", params={"project": project})["columns"]
    offered = (column for column in columns if not column.get("children") and not column.get("hidden"))
    return [".".join(filter(None, (column.get("parent"), column["id"]))) for column in offered]


def pulled(
    session: LabelStudioClient, project: int, names: dict[int, str], pushed: Project
) -> tuple[Tab, ...]:
    """The project's tabs, but for the one that merely opening it may save. `names` is by task id."""
    views = [view.data or {} for view in session.api.views.list(project=project)]
    columns = _columns(session, project) if views else []
    tabs = (_tab(view, columns) for view in views)
    return tuple(
        tab.but(items=_listed(session, project, tab, names, pushed))
        for tab in tabs
        if tab.filters or tab.title != "Default"
    )


def _tab(view: Json, columns: list[str]) -> Tab:
    filters, hidden = view.get("filters") or {}, (view.get("hiddenColumns") or {}).get("explore") or ()
    conditions = []
    for entry in filters.get("items") or ():
        if entry.get("value") not in (None, ""):  # else it is not filled in yet
            column = entry["filter"].removeprefix("filter:tasks:")
            conditions.append(Filter(column, entry["operator"], entry["value"], entry["type"]))
    return Tab(
        str(view.get("title", "")),
        tuple(conditions),
        filters.get("conjunction") or "and",
        tuple(str(column).replace("tasks:", "") for column in view.get("ordering") or ()),
        tuple(column for column in columns if f"tasks:{column}" not in hidden),
    )


def _listed(
    session: LabelStudioClient, project: int, tab: Tab, names: dict[int, str], pushed: Project
) -> tuple[str, ...]:
    """The server judges every condition but those on lead time, which the solver's own saves disturb."""
    timed = [condition for condition in tab.filters if condition.column == LEAD_TIME]
    others = tab.but(filters=tuple(condition for condition in tab.filters if condition not in timed))
    sets = [_timely(condition, pushed) for condition in timed]
    if others.filters:
        try:
            sets.append({names[id] for id in _query(session, project, others) if id in names})
        except BrokenError:
            session.api.projects.get(project)  # fails too, unless the tab is at fault
            warn(f"Label Studio cannot show the tab {tab.title!r}, so it counts as empty")
            return ()
    return _joined(tab, sets, names.values())


def _query(session: LabelStudioClient, project: int, tab: Tab) -> Iterator[int]:
    # The server unquotes this parameter twice.
    query = json.dumps({"filters": _filters(tab)}).replace("%", quote("%"))
    return (task["id"] for task in session.list_tasks(project, "id", query=query))


def _timely(condition: Filter, project: Project) -> set[str]:
    times: dict[str, list[float]] = {}
    for annotation in project.annotations:
        if annotation.lead_time is not None:
            times.setdefault(annotation.item, []).append(annotation.lead_time)
    if condition.operator == "empty":
        empty = str(condition.value).lower() == "true"
        return {item.name for item in project.items if (item.name not in times) == empty}
    try:
        given = condition.value if isinstance(condition.value, dict) else float(condition.value)
        return {item for item, own in times.items() if _OPERATORS[condition.operator](fmean(own), given)}
    except (KeyError, TypeError, ValueError):
        return set()


def _joined(tab: Tab, sets: list[set[str]], items: Iterable[str]) -> tuple[str, ...]:
    holds = any if tab.conjunction == "or" and sets else all
    return tuple(item for item in items if holds(item in listed for listed in sets))


def rehearsed(tab: Tab, tasks: list[Json], pushed: Project) -> Tab:
    """The tab with what a server would list, for conditions on lead time, results and the tasks' data."""
    sets = [
        _timely(condition, pushed) if condition.column == LEAD_TIME else _meeting(condition, tasks)
        for condition in tab.filters
    ]
    return tab.but(items=_joined(tab, sets, (task["data"][wire.ITEM] for task in tasks)))


def _meeting(condition: Filter, tasks: list[Json]) -> set[str]:
    column, holds = condition.column, _OPERATORS.get(condition.operator)
    if holds is None or not (column == RESULTS or column.startswith("data.")):
        raise InputError(f"only a server can tell where {column} {condition.operator} holds", "Use --live.")

    def cell(task: Json) -> Any:
        if column == RESULTS:
            return ",".join(json.dumps(saved["result"]) for saved in task["annotations"])
        return task["data"].get(column.removeprefix("data."), "")

    return {task["data"][wire.ITEM] for task in tasks if holds(cell(task), condition.value)}
