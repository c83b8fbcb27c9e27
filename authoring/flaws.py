"""A task's flaws, planted on the gold as it now stands, and the curator's choices about them."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

from goldseed.authoring.background import BackgroundJob
from goldseed.authoring.session import EditingSession
from goldseed.gold.errors import InputError, warn
from goldseed.gold.items import Gold
from goldseed.gold.shapes import Shape
from goldseed.workflows.curating import Curation
from goldseed.workflows.flaw_editing import FlawEditor, ListedFlaw

Choice = Callable[[FlawEditor], str | None]
"""It changes the flaws, and may say how."""


class FlawList:
    """Planting is slow, so it runs on another thread, and choices wait their turn. Call `advance` often."""

    def __init__(self, session: EditingSession, curation: Curation) -> None:
        self._session, self._curation = session, curation
        self.flaws: list[ListedFlaw] = []
        """By type, the nearest to its threshold first."""
        self.note = ""
        """Why they cannot be changed, or what the planter warns of."""
        self._editor: FlawEditor | None = None
        self._stale = True
        self._choices: deque[Choice] = deque()
        self._background: BackgroundJob[str | None] = BackgroundJob()
        session.document.listeners.append(lambda *_: setattr(self, "_stale", True))
        session.also_saved.append(self._save)

    @property
    def is_idle(self) -> bool:
        return not (self._stale or self._choices or self._background.running)

    @property
    def has_news(self) -> bool:
        return self._background.done

    @property
    def editable(self) -> bool:
        return self._editor is not None

    def choose(self, choice: Choice) -> None:
        if self._editor is None:
            raise InputError(self.note or "The flaws are not planted yet")
        self._choices.append(choice)

    def draw(self, item: str, shape: Shape) -> None:
        """Keep a shape as a flaw, if it is a valid one."""

        def add(editor: FlawEditor) -> str:
            editor.add(item, shape)
            return f"A valid flaw: {editor.judge(item, shape).reason}."

        self.choose(add)

    def advance(self) -> None:
        """Start the next piece of work, if there is one and the last has been taken in."""
        if self._background.running:
            return
        if self._stale:
            self._stale, gold = False, self._session.document.gold()
            self._background.start(lambda progress: self._plant(gold))
        elif self._choices:
            choice = self._choices.popleft()
            self._background.start(lambda progress: self._apply(choice))

    def take_in(self) -> str | None:
        """Wait for the work in progress, and say what came of it."""
        words = self._background.take()
        if self._editor and self._editor.changed:
            self._session.unsaved = True
        return words

    def _plant(self, gold: Gold) -> None:
        try:
            self._editor = self._editor or self._curation.flaw_editor()
        except InputError as error:
            self.note = str(error)
            listed = [
                ListedFlaw(str(n), "planted", flaw) for n, flaw in enumerate(self._curation.flaws(gold))
            ]
            self._list(listed)
            return
        self._apply(lambda editor: editor.set_gold(gold))

    def _apply(self, choice: Choice) -> str | None:
        assert self._editor is not None
        words = choice(self._editor)
        self.note = " ".join(self._editor.warnings)
        self._list(self._editor.flaws)
        return words

    def _list(self, flaws: list[ListedFlaw]) -> None:
        self.flaws = sorted(flaws, key=lambda listed: (listed.flaw.type, listed.flaw.margin))

    def _save(self) -> None:
        """A choice that turns out to be impossible does not stop the saving."""
        while self._editor and (self._choices or self._background.running):
            self.advance()
            try:
                self.take_in()
            except InputError as error:
                warn(str(error))
        if self._editor and self._editor.changed:
            self._editor.save()
