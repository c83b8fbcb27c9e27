"""Repairs and losses, gathered so that each kind is reported once."""

from __future__ import annotations

from goldseed.gold.errors import truncated_list, warn


class Notes:
    """What happened, and where.

    >>> notes = Notes()
    >>> for line in (3, 8):
    ...     notes.add("cuboids were left out", f"line {line}")
    >>> notes.messages("a.xml")
    ['a.xml: cuboids were left out (2: line 3, line 8)']
    """

    def __init__(self) -> None:
        self._places: dict[str, list[str]] = {}
        self._remarks: set[str] = set()

    def add(self, what: str, place: str = "") -> None:
        places = self._places.setdefault(what, [])
        if place:
            places.append(place)

    def remark(self, what: str, place: str = "") -> None:
        """Something that the user should know, though nothing was lost or changed."""
        self._remarks.add(what)
        self.add(what, place)

    def _worded(self, what: str) -> str:
        places = self._places[what]
        return what + (f" ({len(places):,}: {truncated_list(places, 3)})" if places else "")

    def losses(self) -> list[str]:
        return [self._worded(what) for what in self._places if what not in self._remarks]

    def messages(self, subject: str) -> list[str]:
        return [f"{subject}: {self._worded(what)}" for what in self._places]

    def report(self, subject: str) -> None:
        for message in self.messages(subject):
            warn(message)
