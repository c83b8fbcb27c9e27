"""The labelling configuration: the XML that makes Label Studio's editor show a project's items and labels."""

from __future__ import annotations

import html
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from lxml import etree

from goldseed.gold.errors import InputError
from goldseed.gold.formats.core.fitting import with_attributes
from goldseed.gold.formats.label_studio.annotation import attribute_control, control_name
from goldseed.gold.labels import Attribute, Label
from goldseed.gold.settings.label_studio import ACCEPT, REASON, REJECT, VERDICT, LabelStudioProject
from goldseed.gold.shapes import ShapeType
from goldseed.gold.state import Project
from goldseed.seeders.remote import all_shapes

Element: TypeAlias = etree._Element

_CONTROLS = {
    ShapeType.BOX: ("RectangleLabels", "Box"),
    ShapeType.ELLIPSE: ("EllipseLabels", "Ellipse"),
    ShapeType.POLYGON: ("PolygonLabels", "Polygon"),
    ShapeType.MASK: ("BrushLabels", "Brush"),
    ShapeType.POINT: ("KeyPointLabels", "Point"),
    ShapeType.TEXT_SPAN: ("Labels", "Span"),
    ShapeType.AUDIO_SPAN: ("Labels", "Segment"),
    ShapeType.TAG: ("Choices", "Whole item"),
}
"""The tag of each type's control, and its heading."""
_USUAL_TYPES = {
    "image": {ShapeType.BOX, ShapeType.POLYGON, ShapeType.POINT},
    "text": {ShapeType.TEXT_SPAN},
    "audio": {ShapeType.AUDIO_SPAN},
}
_OBJECTS = {
    # With no room kept for it, the toolbar appears late and the picture's edges are cut off.
    "image": ("Image", {"zoom": "true", "zoomControl": "true", "maxWidth": "calc(100% - 48px)"}),
    "text": ("Text", {}),
    "audio": ("Audio", {}),
}
_PARSER = etree.XMLParser(resolve_entities=False, recover=True)


def settings_of(project: Project) -> LabelStudioProject:
    return project.label_studio or LabelStudioProject()


def config_of(project: Project) -> str:
    """The project's own configuration, or else one with a control for each type of shape and attribute."""
    settings = settings_of(project)
    if settings.config:
        return settings.config
    try:
        view = _view(project, settings)
    except ValueError as error:
        problem = f"a label or attribute of {project.name} has a character that XML cannot hold"
        raise InputError(problem, "Rename it.") from error
    return etree.tostring(view, encoding="unicode", pretty_print=True).strip()


def _view(project: Project, settings: LabelStudioProject) -> Element:
    target, labels = project.items[0].media if project.items else "image", labels_of(project)
    seen = {shape.type for shape in all_shapes(project)} | {label.type for label in labels if label.type}
    types = [type for type in _CONTROLS if type in (seen or _USUAL_TYPES[target])]
    controls = _captioned({type: _control(type, labels, target, settings) for type in types})
    tag, options = _OBJECTS[target]
    shown = etree.Element(tag, {"name": target, "value": f"${target}", **options})
    review = [_review_panel(project.review_reasons, target)] if project.review_reasons else []
    shown = _beside(shown, [*review, *_attribute_panels(labels, target)])
    view = etree.Element("View")
    # A picture can fill the window, so its labels go above it. A choice about a text follows the text.
    view.extend([shown, *controls] if types == [ShapeType.TAG] and target == "text" else [*controls, shown])
    return view


def _captioned(controls: dict[ShapeType, Element]) -> list[Element]:
    """Several controls, each after the name of what it draws, in as few lines as will hold them."""
    if len(controls) == 1:
        return list(controls.values())
    lines = etree.Element("View", style="display: flex; flex-wrap: wrap; column-gap: 20px")
    for type, control in controls.items():
        group = etree.SubElement(lines, "View", style="display: flex; align-items: baseline; gap: 8px")
        group.extend([_caption(_CONTROLS[type][1]), control])
    return [lines]


def _caption(text: str) -> Element:
    # The editor takes $word for a field of the task's data, unless a joiner of no width parts the two.
    return etree.Element("Header", value=text.replace("$", "$\u2060"), style="font-size: 14px; margin: 6px 0")


def _entry(tag: str, name: str) -> Element:
    """A Label or a Choice. The editor takes a $ in its value for a field of the task's data."""
    literal = {"alias": name, "html": html.escape(name).replace("$", "&#36;")} if "$" in name else {}
    return etree.Element(tag, {"value": name, **literal})


def _beside(shown: Element, panels: list[Element]) -> Element:
    """Panels get a column of their own. Below a picture they are out of sight, and above it they move it."""
    if not panels:
        return shown
    row = etree.Element("View", style="display: flex; gap: 12px")
    etree.SubElement(row, "View", style="flex: 1; min-width: 0").append(shown)
    etree.SubElement(row, "View", style="flex: none; width: 160px").extend(panels)
    return row


def _review_panel(reasons: Iterable[str], target: str) -> Element:
    """A verdict and, once that is to reject, the reasons to choose from."""
    panel = etree.Element("View")
    panel.append(_caption("Verdict"))
    verdict = etree.SubElement(panel, "Choices", name=VERDICT, toName=target, choice="single-radio")
    verdict.extend([_entry("Choice", ACCEPT), _entry("Choice", REJECT)])
    when = {"visibleWhen": "choice-selected", "whenTagName": VERDICT, "whenChoiceValue": REJECT}
    rejection = etree.SubElement(panel, "View", when)
    rejection.append(_caption("Reason"))
    reason = etree.SubElement(rejection, "Choices", name=REASON, toName=target, choice="single-radio")
    reason.extend([_entry("Choice", name) for name in reasons])
    return panel


def labels_of(project: Project) -> tuple[Label, ...]:
    """The project's labels, each with any attributes that its shapes have and that it does not declare."""
    found: dict[str, dict[str, Attribute]] = {}
    for shape in all_shapes(project):
        used = found.setdefault(shape.label, {})
        used |= {name: Attribute.like(name, value) for name, value in shape.attributes.items()}
    return tuple(with_attributes(label, found.get(label.name, {}).values()) for label in project.labels)


def _control(type: ShapeType, labels: Iterable[Label], target: str, settings: LabelStudioProject) -> Element:
    control = etree.Element(_CONTROLS[type][0], name=control_name(type), toName=target)
    if type is ShapeType.TAG:
        control.set("choice", "single-radio" if settings.single_choice else "multiple")
    for label in (label for label in labels if label.type in (type, None)):
        control.append(entry := _entry("Choice" if type is ShapeType.TAG else "Label", label.name))
        if label.color and type is not ShapeType.TAG:
            entry.set("background", label.color)
        if label.hotkey:
            entry.set("hotkey", label.hotkey)
    return control


def _attribute_panels(labels: tuple[Label, ...], target: str) -> Iterator[Element]:
    """For each attribute, a heading and a control that appear while a region that has it is selected."""
    by_name: dict[str, dict[str, Attribute]] = {}
    for label in labels:
        for attribute in label.attributes:
            by_name.setdefault(attribute.name, {})[label.name] = attribute
    for name, uses in by_name.items():
        panel = etree.Element("View", visibleWhen="region-selected")
        if len(uses) < len(labels) and not any("," in label for label in uses):
            panel.set("whenLabelValue", ",".join(uses))
        panel.extend([_caption(name), _attribute_control(list(uses.values()), target)])
        yield panel


def _attribute_control(uses: list[Attribute], target: str) -> Element:
    common = {"name": attribute_control(uses[0].name), "toName": target, "perRegion": "true"}
    if uses[0].type == "text":
        return etree.Element("TextArea", common, editable="true", maxSubmissions="1", rows="1")
    if uses[0].type == "number":
        return etree.Element("Number", common)
    control = etree.Element("Choices", common, choice="single-radio")
    options = [value for attribute in uses for value in attribute.values]
    values = ["true", "false"] if uses[0].type == "checkbox" else options
    control.extend([_entry("Choice", value) for value in dict.fromkeys(values)])
    return control


def labels_in(config: str) -> tuple[Label, ...]:
    """The labels that any configuration offers, a solver's own included."""
    labels: dict[str, Label] = {}
    for entry in _parsed(config).iter("Label", "Choice"):
        name = entry.get("alias") or entry.get("value")
        if name and not any(control.get("perRegion") == "true" for control in entry.iterancestors("Choices")):
            labels.setdefault(name, Label(name, entry.get("background", ""), hotkey=entry.get("hotkey", "")))
    return tuple(labels.values())


def single_choice(config: str) -> bool:
    choices = (control for control in _parsed(config).iter("Choices") if control.get("perRegion") != "true")
    return any(control.get("choice") != "multiple" for control in choices)


def _parsed(config: str) -> Element:
    view = etree.fromstring(config.strip().encode() or b"<View/>", _PARSER)
    return etree.Element("View") if view is None else view
