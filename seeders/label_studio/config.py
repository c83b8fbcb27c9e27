"""The labelling configuration: the XML that makes Label Studio's editor show a project's items and labels."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from lxml import etree

from goldseed.gold.errors import InputError
from goldseed.gold.formats.label_studio import attribute_control, control_name
from goldseed.gold.labels import Attribute, Label
from goldseed.gold.settings.label_studio import LabelStudioProject
from goldseed.gold.shapes import Shape, ShapeType, Value
from goldseed.gold.state import Project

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
    "image": ("Image", {"zoom": "true", "zoomControl": "true"}),
    "text": ("Text", {}),
    "audio": ("Audio", {}),
}
_PARSER = etree.XMLParser(resolve_entities=False, recover=True)


def config_of(project: Project) -> str:
    """The project's own configuration, or else one with a control for each type of shape and attribute."""
    settings = project.label_studio or LabelStudioProject()
    if settings.config:
        return settings.config
    try:
        view = _view(project, settings)
    except ValueError as error:
        problem = f"a label or attribute of {project.name} has a character that XML cannot hold"
        raise InputError(problem, "Rename it.") from error
    return etree.tostring(view, encoding="unicode", pretty_print=True).strip()


def _view(project: Project, settings: LabelStudioProject) -> Element:
    target = project.items[0].media if project.items else "image"
    labels = labels_of(project)
    shapes = list(_shapes(project))
    seen = {shape.type for shape in shapes} | {label.type for label in labels if label.type}
    types = [type for type in _CONTROLS if type in (seen or _USUAL_TYPES[target])]
    controls = []
    for type in types:
        own = [label for label in labels if label.type in (type, None)]
        if len(types) > 1:
            controls.append(etree.Element("Header", value=_CONTROLS[type][1], size="5"))
        controls.append(_control(type, own, target, settings))
    tag, options = _OBJECTS[target]
    shown = etree.Element(tag, {"name": target, "value": f"${target}", **options})
    view = etree.Element("View")
    # A picture can fill the window, so its labels go above it. A choice about a text follows the text.
    view.extend([shown, *controls] if types == [ShapeType.TAG] and target == "text" else [*controls, shown])
    view.extend(_attribute_panels(labels, target))
    return view


def _shapes(project: Project) -> Iterator[Shape]:
    return (shape for one in (*project.annotations, *project.predictions) for shape in one.shapes)


def labels_of(project: Project) -> tuple[Label, ...]:
    """The project's labels, each with any attributes that its shapes have and that it does not declare."""
    found: dict[str, dict[str, Attribute]] = {}
    for shape in _shapes(project):
        found.setdefault(shape.label, {}).update(
            {name: _like(name, v) for name, v in shape.attributes.items()}
        )
    labels = []
    for label in project.labels:
        declared = {attribute.name for attribute in label.attributes}
        others = [one for one in found.get(label.name, {}).values() if one.name not in declared]
        labels.append(label.but(attributes=(*label.attributes, *others)))
    return tuple(labels)


def _like(name: str, value: Value) -> Attribute:
    if isinstance(value, bool):
        return Attribute(name, "checkbox")
    return Attribute(name, "text" if isinstance(value, str) else "number")


def _control(type: ShapeType, labels: Iterable[Label], target: str, settings: LabelStudioProject) -> Element:
    control = etree.Element(_CONTROLS[type][0], name=control_name(type), toName=target)
    if type is ShapeType.TAG:
        control.set("choice", "single-radio" if settings.single_choice else "multiple")
    for label in labels:
        entry = etree.SubElement(control, "Choice" if type is ShapeType.TAG else "Label", value=label.name)
        if label.color and type is not ShapeType.TAG:
            entry.set("background", label.color)
        if label.hotkey:
            entry.set("hotkey", label.hotkey)
    return control


def _attribute_panels(labels: tuple[Label, ...], target: str) -> Iterator[Element]:
    """For each attribute, a heading and a control that appear while a region that has it is selected."""
    for name in dict.fromkeys(attribute.name for label in labels for attribute in label.attributes):
        uses = {label.name: one for label in labels for one in label.attributes if one.name == name}
        panel = etree.Element("View", visibleWhen="region-selected")
        if len(uses) < len(labels) and not any("," in label for label in uses):
            panel.set("whenLabelValue", ",".join(uses))
        etree.SubElement(panel, "Header", value=name, size="5")
        panel.append(_attribute_control(list(uses.values()), target))
        yield panel


def _attribute_control(uses: list[Attribute], target: str) -> Element:
    common = {"name": attribute_control(uses[0].name), "toName": target, "perRegion": "true"}
    if uses[0].type == "text":
        return etree.Element("TextArea", common, editable="true", maxSubmissions="1", rows="1")
    if uses[0].type == "number":
        return etree.Element("Number", common)
    control = etree.Element("Choices", common, choice="single-radio", showInline="true")
    values = ("true", "false") if uses[0].type == "checkbox" else (v for one in uses for v in one.values)
    control.extend([etree.Element("Choice", value=value) for value in dict.fromkeys(values)])
    return control


def labels_in(config: str) -> tuple[Label, ...]:
    """The labels that any configuration offers, a solver's own included."""
    labels: dict[str, Label] = {}
    for entry in _parsed(config).iter("Label", "Choice"):
        name = entry.get("alias") or entry.get("value")
        if name and not any(one.get("perRegion") == "true" for one in entry.iterancestors("Choices")):
            labels.setdefault(name, Label(name, entry.get("background", ""), hotkey=entry.get("hotkey", "")))
    return tuple(labels.values())


def single_choice(config: str) -> bool:
    choices = (one for one in _parsed(config).iter("Choices") if one.get("perRegion") != "true")
    return any(one.get("choice") != "multiple" for one in choices)


def _parsed(config: str) -> Element:
    view = etree.fromstring(config.strip().encode() or b"<View/>", _PARSER)
    return etree.Element("View") if view is None else view
