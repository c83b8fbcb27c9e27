"""What all commands have in common: `--json`, their `Run`, and the options for reading annotation files."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from typer import Option
from typer.models import OptionInfo

from goldseed.cli.printing import running


def _option(
    name: str, kind: Any, default: object, help: str, metavar: str | None = None
) -> inspect.Parameter:
    flag = "--" + name.replace("_", "-")
    option = Option(flag, help=help, metavar=metavar, rich_help_panel="Reading files")
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )


_READING_OPTIONS = (
    _option("encoding", str, "", "Of files that are not Unicode, such as gbk or cp1252.", "NAME"),
    _option("annotator", str, "", "Whose work to read, from an export with several people's.", "NAME"),
    _option("plane", str, "", "Of a z-stack or time series: 3, or z=3,t=1. Counts from 0.", "PLANE"),
    _option("masks", Literal["instances", "classes"] | None, None, "What a label image's values stand for."),
    _option("ids_from", str, "", "The COCO file whose ids a list of results uses.", "FILE"),
    _option("skip_missing", bool, False, "Leave out the annotations of images that are not given."),
)


_JSON = inspect.Parameter(
    "json",
    inspect.Parameter.KEYWORD_ONLY,
    default=False,
    annotation=Annotated[bool, Option("--json", help="Print one JSON document on stdout.")],
)


def as_command(body: Callable[..., None]) -> Callable[..., None]:
    """A function for typer. The body gets `run: Run` and, if it asks for that, `reading: ReadOptions`."""
    own = inspect.signature(body).parameters

    @functools.wraps(body)
    def command(json: bool, **arguments: Any) -> None:
        with running(json) as run:
            if "reading" in own:
                from goldseed.gold.read_options import ReadOptions

                given = {option.name: arguments.pop(option.name) for option in _READING_OPTIONS}
                arguments["reading"] = ReadOptions(**{name: value for name, value in given.items() if value})
            body(run, **arguments)

    # `seed --help` is quick because commands import ReadOptions, and with it shapely, only for type checkers.
    hints = get_type_hints(body, localns={"ReadOptions": object}, include_extras=True)
    parameters = [own[name].replace(annotation=hints[name]) for name in own if name not in ("run", "reading")]
    parameters += [_JSON, *_READING_OPTIONS] if "reading" in own else [_JSON]
    for parameter in parameters:
        kind, declared = get_args(parameter.annotation)
        if isinstance(declared, OptionInfo) and declared.metavar is None:
            declared.metavar = _placeholder(kind)
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    vars(command)["__signature__"] = inspect.Signature(parameters)
    return command


def _placeholder(kind: Any) -> str:
    """What the help shows for an option's value, where typer would show its Python type."""
    inner = [part for part in get_args(kind) if part is not NoneType]
    if get_origin(kind) is Literal:
        return "|".join(inner)
    return _placeholder(inner[0]) if inner else {bool: "", str: "TEXT", Path: "PATH"}.get(kind, "NUMBER")
