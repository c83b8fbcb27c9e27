"""The labelling configuration that is derived from a project."""

import pytest
from lxml import etree

from goldseed.gold.errors import InputError
from goldseed.gold.items import Item
from goldseed.gold.labels import Attribute, Label
from goldseed.gold.settings.label_studio import LabelStudioProject
from goldseed.gold.shapes import Shape, ShapeType
from goldseed.gold.state import Annotation, Project
from goldseed.seeders.label_studio.config import config_of, labels_in, single_choice
from tests.seeders.label_studio.exercises import LABELS, marks

ITEMS = (Item("a.png", 10, 10),)


def found(project, path):
    return etree.fromstring(config_of(project)).xpath(path)


def test_names_colours_and_hotkeys_come_back_and_attribute_values_are_no_labels():
    back = labels_in(config_of(Project("p", LABELS, ITEMS)))
    regions = {(one.name, one.color, one.hotkey) for one in LABELS if one.type is not ShapeType.TAG}
    assert {(one.name, one.color, one.hotkey) for one in back} == regions | {("rainy", "", "")}


def test_a_label_of_no_type_takes_the_types_in_use_or_else_the_usual_ones():
    project = Project("p", (Label("x"),), ITEMS)
    assert found(project, "//Label/../@name") == ["box", "polygon", "point"]
    drawn = project.but(annotations=(Annotation("a.png", marks(Shape.point(1, 1, "x"))),))
    assert found(drawn, "//Label/../@name") == ["point"]


def test_an_attribute_shows_for_its_own_labels_and_needs_no_declaring():
    labels = (Label("car", attributes=(Attribute("colour", values=("red",)),)), Label("dog"))
    work = Annotation("a.png", marks(Shape.box((0, 0, 2, 2), "dog", attributes={"age": 3})))
    project = Project("p", labels, ITEMS, (work,))
    assert found(project, "//View[@whenLabelValue='car']/Choices/Choice/@value") == ["red"]
    assert found(project, "//View[@whenLabelValue='dog']/Number/@name") == ["attribute_age"]


@pytest.mark.parametrize("single", [False, True])
def test_tags_are_single_or_multiple_choices(single):
    project = Project("p", LABELS, ITEMS, label_studio=LabelStudioProject(single_choice=single))
    assert single_choice(config_of(project)) is single


def test_a_projects_own_configuration_is_used_as_it_is():
    assert config_of(Project("p", LABELS, label_studio=LabelStudioProject(config="<View/>"))) == "<View/>"


def test_a_label_that_xml_cannot_hold_is_refused():
    with pytest.raises(InputError, match="XML cannot hold"):
        config_of(Project("p", (Label("bell\a"),), ITEMS))


@pytest.mark.parametrize("config", ["", "words", "<View><Labels>", "<View></View>"])
def test_a_configuration_without_labels_has_none(config):
    assert labels_in(config) == ()
