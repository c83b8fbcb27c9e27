"""Checks of a project that the solver sets up: its labelling configuration, its tasks and its tabs."""

from __future__ import annotations

from operator import itemgetter

import numpy as np
from lxml import etree

from goldseed.gold.errors import InputError
from goldseed.gold.items import Item
from goldseed.gold.settings.label_studio import RANDOM, SEQUENTIAL, Filter, Tab
from goldseed.gold.shapes import Record
from goldseed.gold.state import State
from goldseed.grading.check import Evidence, Finding
from goldseed.grading.checks.label_studio.base import LabelStudioCheck
from goldseed.grading.credit import Scale, all_settings, each_setting, exactly, no_faults
from goldseed.grading.misses import Setting

_PARSER = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)


class Control(Record, frozen=True):
    """A tag that a configuration must have. Attributes that it does not name are the solver's choice."""

    tag: str
    attributes: dict[str, str] = {}
    entries: dict[str, dict[str, str]] = {}
    """All its labels, choices or relations, by value, each with the attributes that it must have."""
    on: tuple[str, ...] = ()
    """The tags that its toName may point at."""

    def compared(self, view: etree._Element) -> tuple[int, list[Setting]]:
        """The points and faults of the best of the tags that might be it. An extra entry costs a point."""
        targets = {child.get("name") for tag in self.on for child in view.iter(tag)}
        fitting = [
            self._entries(child)
            for child in view.iter(self.tag)
            if _has(child, self.attributes) and (not self.on or child.get("toName") in targets)
        ]
        wanted = f"<{self.tag}{_spelt(self.attributes)}>" + (f" on <{self.on[0]}>" if self.on else "")
        points, faults = max(fitting, key=itemgetter(0), default=(0, [Setting(wanted, None, "there")]))
        return max(points, 0), faults

    def _entries(self, element: etree._Element) -> tuple[int, list[Setting]]:
        if not self.entries:
            return 1, []
        found = [(child.get("value", ""), child) for child in element.iterfind(".//*[@value]")]
        extra = [
            Setting(f"{value} in <{self.tag}>", "there") for value, _ in found if value not in self.entries
        ]
        lacking = [
            Setting(f"{value}{_spelt(attributes)} in <{self.tag}>", None, "there")
            for value, attributes in self.entries.items()
            if not any(own == value and _has(child, attributes) for own, child in found)
        ]
        return len(self.entries) - len(lacking) - len(extra), lacking + extra


def _spelt(attributes: dict[str, str]) -> str:
    return "".join(f' {name}="{value}"' for name, value in attributes.items())


def _has(element: etree._Element, attributes: dict[str, str]) -> bool:
    """Case does not matter: the editor ignores it in attributes' names, colours and hotkeys."""
    own = {str(name).lower(): str(value).strip().lower() for name, value in element.attrib.items()}
    return all(own.get(name.lower()) == value.lower() for name, value in attributes.items())


class ConfigHas(LabelStudioCheck, frozen=True, kw_only=True):
    """Read from the XML, since the server's parsed form leaves out relations and perRegion."""

    controls: tuple[Control, ...]

    def _view(self, state: State) -> etree._Element:
        try:
            return etree.fromstring(self.settings(state).config.strip().encode(), _PARSER)
        except etree.XMLSyntaxError as error:
            raise InputError(f"the labelling configuration is not XML ({error})") from error

    def measure(self, evidence: Evidence) -> Finding:
        view = self._view(evidence.capture)
        earned, faults = 0, list[Setting]()
        for control in self.controls:
            points, wrong = control.compared(view)
            earned, faults = earned + points, faults + wrong
        total = sum(len(control.entries) or 1 for control in self.controls)
        return no_faults(faults, "the configuration is as asked").but(credit=Scale().credit(earned / total))

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One entry misspelt."""
        view = self._view(solved.capture)
        control = next(control for control in self.controls if control.entries)
        entry = next(view.iter(control.tag))[0]
        entry.set("value", f"{entry.get('value')}s")
        return self.with_settings(solved.capture, config=etree.tostring(view, encoding="unicode"))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        bare = self.project_in(solved.capture).but(labels=(), items=(), annotations=())
        empty = self.with_settings(solved.start.but(projects=(bare,)), config="<View/>", sampling=SEQUENTIAL)
        return {"an empty project": empty}


def content_of(item: Item) -> str:
    """What tells an imported task from others: its words, or else the name of its file."""
    return str(item.data.get("text", item.name))


class TasksImported(LabelStudioCheck, frozen=True, kw_only=True):
    """The project has a task for each of these, once. Each other task cancels one."""

    contents: tuple[str, ...]
    """As `content_of` gives them."""

    def measure(self, evidence: Evidence) -> Finding:
        found = map(content_of, self.project_in(evidence.capture).items)
        return exactly("tasks are there", found, self.contents)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One imported twice."""
        items = self.project_in(solved.capture).items
        again = items[-1].but(name=f"{items[-1].name} again")
        return self.with_project(solved.capture, items=(*items, again))


class SampledAtRandom(LabelStudioCheck, frozen=True, kw_only=True):
    def measure(self, evidence: Evidence) -> Finding:
        sampling = self.settings(evidence.capture).sampling
        return all_settings(
            "tasks are handed out at random", Setting("random sampling", sampling == RANDOM, True)
        )

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """The default left as it is."""
        return self.with_settings(solved.capture, sampling=SEQUENTIAL)


class TabCheck(LabelStudioCheck, frozen=True, kw_only=True):
    """A filter is judged by the tasks that it lists, not by its wording."""

    title: str

    def tab(self, state: State) -> Tab:
        """The last of that title."""
        titled = [tab for tab in self.settings(state).tabs if tab.title.strip() == self.title]
        if not titled:
            raise InputError(f"there is no tab named {self.title!r}")
        return titled[-1]


class TabLists(TabCheck, frozen=True, kw_only=True):
    items: tuple[str, ...]

    def measure(self, evidence: Evidence) -> Finding:
        return exactly("wanted tasks are listed", self.tab(evidence.capture).items, self.items)

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One task filtered out."""
        tab = self.tab(solved.capture)
        others = "|".join(self.items[1:])
        return self.with_settings(
            solved.capture, tabs=(tab.but(filters=(Filter("data.item", "regex", others),)),)
        )

    def tricks(self, solved: Evidence) -> dict[str, State]:
        return {"a tab of everything": self.with_settings(solved.start, tabs=(Tab(self.title),))}


def _order(column: str) -> str:
    return f"descending by {column[1:]}" if column.startswith("-") else f"ascending by {column}"


class TabShows(TabCheck, frozen=True, kw_only=True):
    """The tab has just these columns, and ascends by one."""

    columns: tuple[str, ...]
    ascending: str

    def measure(self, evidence: Evidence) -> Finding:
        tab = self.tab(evidence.capture)
        return each_setting(
            "settings of the tab are right",
            Setting("the list of columns", sorted(set(tab.columns)), sorted(self.columns)),
            Setting("the order", _order(tab.ordering[0]) if tab.ordering else None, _order(self.ascending)),
        )

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Sorted the other way."""
        tab = self.tab(solved.capture).but(ordering=(f"-{self.ascending}",))
        return self.with_settings(solved.capture, tabs=(tab,))
