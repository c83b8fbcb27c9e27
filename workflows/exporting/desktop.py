"""The solver's image for Harbor: the desktop that its computer-use agent drives, with the task open."""

from __future__ import annotations

import json
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from goldseed.fixtures.demands import BROWSER_ONLY, NO_SHELL
from goldseed.gold.files import write_atomic
from goldseed.gold.traffic import Ban
from goldseed.seeders import seeder_for
from goldseed.seeders.base import Options, Target
from goldseed.workflows.exporting.bundle import WORK
from goldseed.workflows.exporting.packing import Packer, write_template
from goldseed.workflows.gateway.config import LOGIN, PORT
from goldseed.workflows.opening.instruction import instruction_page

_HOME = "/opt/desktop"
"""Where the image has the instruction and the start script."""
_INSTALLED = ("labelme", "qupath", "asap")
"""The applications that the Dockerfile can install."""
_TEXT_ANSWER = re.compile(r"`(out(?:put)?/[\w./-]+\.(?:txt|json|csv))`")

_AGENT_SHELL = "The agent must be given no shell tool. Harbor's own commands need the image's shell."
_TEXT_EDITOR = "The text editor, which is there for {answer}, can also write the solver's other files."
_QUPATH_MACROS = "QuPath's script editor opens but has no Groovy to run. ImageJ's macros still run."


@dataclass(frozen=True)
class Desktop:
    packer: Packer

    @property
    def _platform(self) -> str:
        return self.packer.context.platform.name

    @property
    def _no_shell(self) -> bool:
        return NO_SHELL in self.packer.task.demands

    @property
    def _text_answer(self) -> str | None:
        """The first file that the instruction names and that the solver may have to type."""
        found = _TEXT_ANSWER.search(self.packer.instruction())
        return found[1] if found and self._platform != "labelme" else None  # labelme's own files are JSON

    @property
    def _terminal(self) -> bool:
        return self._platform == "files" and not self._no_shell

    def not_enforced(self) -> tuple[str, ...]:
        """The task's demands, less what the image and the gateway see to."""
        left: list[str] = []
        for demand in self.packer.task.demands:
            if demand == NO_SHELL:
                left.append(_AGENT_SHELL)
                if self._text_answer:
                    left.append(_TEXT_EDITOR.format(answer=self._text_answer))
                if self._platform == "qupath":
                    left.append(_QUPATH_MACROS)
            else:
                left.append(_AGENT_SHELL if demand == BROWSER_ONLY else demand)
        return tuple(left)

    def write(self, environment: Path, gateway_host: str) -> None:
        """Write the Dockerfile, and the files that it copies in."""
        packer, folder = self.packer, environment / "desktop"
        write_template(
            environment / "Dockerfile", "desktop.Dockerfile", home=_HOME, platform=self._platform,
            on_server=packer.on_server, no_shell=self._no_shell, packages=self._packages(),
            installs_application=self._platform in _INSTALLED,
        )  # fmt: skip
        write_template(
            folder / "start.sh", "start.sh", home=_HOME, on_server=packer.on_server, login=LOGIN,
            application=shlex.join(self._application()), answer=self._text_answer,
        )  # fmt: skip
        write_template(folder / "taskbar", "taskbar")
        write_template(folder / "chromium.sh", "chromium.sh", home=_HOME)
        write_atomic(folder / "instruction.html", instruction_page(packer.instruction(), f"file://{WORK}"))
        write_atomic(folder / "policy.json", json.dumps(self._policy(gateway_host), indent=2) + "\n")

    def _packages(self) -> list[str]:
        """Debian's packages, besides the desktop and the application."""
        packages = ["tint2"]  # the taskbar
        if self._text_answer:
            packages.append("mousepad")
        if self._terminal:
            packages += ["xterm", "python3-openslide", "python3-numpy"]
        return packages

    def _application(self) -> list[str]:
        """The command that opens the task. Empty for a task that is done in the browser."""
        if self._terminal:
            return ["xterm"]
        built = self.packer.built
        target = Target(self.packer.task.id, built.public, Path(WORK), Options(root=WORK))
        launch = seeder_for(self._platform)(target).launch(built.start)
        return [launch.program, *launch.arguments] if launch and self._platform in _INSTALLED else []

    def _policy(self, gateway_host: str) -> dict[str, object]:
        """Chromium's managed settings, which the solver cannot change."""
        blocked = ["javascript://*", "view-source:*", "file://*", "chrome://*"]
        allowed = [f"file://{WORK}", f"file://{_HOME}", "chrome://downloads", "chrome://print"]
        console = Ban.CONSOLE in self.packer.task.allows
        gated = self.packer.context.platform.gated
        if gated or not self.packer.on_server:
            blocked += ["http://*", "https://*"]
        if gated:
            allowed.append(f"http://{gateway_host}")
        return {
            "URLBlocklist": blocked,
            "URLAllowlist": allowed,
            "DeveloperToolsAvailability": 1 if console else 2,  # 1 is always, and 2 never
            "ExtensionInstallBlocklist": ["*"],
            "PasswordManagerEnabled": False,
            "TranslateEnabled": False,
            "PromptForDownloadLocation": True,
            # Editors use features, such as the clipboard, that plain HTTP gets only on localhost.
            "OverrideSecurityRestrictionsOnInsecureOrigin": [f"http://{gateway_host}:{PORT}"],
        }
