"""Checks of the Data Manager's tabs. A filter is judged by the tasks that it lists, not by its wording."""

from __future__ import annotations

import numpy as np

from goldseed.gold.errors import InputError
from goldseed.gold.settings.label_studio import Filter, Tab
from goldseed.gold.state import State
from goldseed.grading.check import Evidence, Finding
from goldseed.grading.checks.label_studio.base import ProjectCheck, conditions, exactly


class TabCheck(ProjectCheck, frozen=True, kw_only=True):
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
        return exactly(self.tab(evidence.capture).items, self.items, "wanted tasks are listed")

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """One task filtered out."""
        tab = self.tab(solved.capture)
        others = "|".join(self.items[1:])
        return self.reset(solved.capture, tabs=(tab.but(filters=(Filter("data.item", "regex", others),)),))

    def tricks(self, solved: Evidence) -> dict[str, State]:
        return {"a tab of everything": self.reset(solved.start, tabs=(Tab(self.title),))}


class TabShows(TabCheck, frozen=True, kw_only=True):
    """The tab has just these columns, and ascends by one."""

    columns: tuple[str, ...]
    ascending: str

    def measure(self, evidence: Evidence) -> Finding:
        tab = self.tab(evidence.capture)
        return conditions(
            {
                f"only the columns {', '.join(self.columns)}": set(tab.columns) == set(self.columns),
                f"ascending by {self.ascending}": tab.ordering[:1] == (self.ascending,),
            }
        )

    def near_miss(self, solved: Evidence, rng: np.random.Generator) -> State:
        """Sorted the other way."""
        tab = self.tab(solved.capture).but(ordering=(f"-{self.ascending}",))
        return self.reset(solved.capture, tabs=(tab,))
