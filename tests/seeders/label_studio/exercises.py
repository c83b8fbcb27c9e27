"""Small states that use all that the seeder can carry, and logins for those who play the solver."""

import io
import wave

import shapely
from PIL import Image, ImageDraw

from goldseed.fixtures.folders import Folders
from goldseed.gold import formats
from goldseed.gold.items import Gold, Item
from goldseed.gold.labels import Attribute, Label
from goldseed.gold.settings.label_studio import LabelStudioProject
from goldseed.gold.shapes import Shape, Shapes, ShapeType
from goldseed.gold.state import Annotation, Project, State
from goldseed.seeders.label_studio.session import LabelStudioClient
from goldseed.workflows.creating import new_task

AWKWARD = 'a <b> & "c", é'
CAR = {"colour": "red", "parked": True, "plate": "007", "doors": 4}
LABELS = (
    Label(
        "car",
        "#1f6feb",
        ShapeType.BOX,
        attributes=(
            Attribute("colour", values=("red", "$2 blue")),
            Attribute("parked", "checkbox"),
            Attribute("plate", "text"),
            Attribute("doors", "number"),
        ),
    ),
    Label(AWKWARD, "#e5243b", ShapeType.POLYGON, hotkey="x"),
    Label("$5 coin", "#f5a300", ShapeType.ELLIPSE),
    Label("puddle", "#00b8d4", ShapeType.MASK),
    Label("nail", "#a040e0", ShapeType.POINT),
    Label("rainy", "#707070", ShapeType.TAG),
)
EVERY_TYPE = Shapes(
    [
        Shape.box((10, 20, 60.5, 50.25), "car", attributes=CAR),
        Shape.box((100, 20, 150, 50), "car", angle=30),
        Shape.box((160, 10, 190, 40)),
        Shape.polygon(shapely.box(10, 60, 50, 95).difference(shapely.box(20, 70, 30, 80)), AWKWARD),
        Shape.ellipse((60, 60, 100, 80), "$5 coin", angle=20),
        Shape(ShapeType.MASK, shapely.box(120, 70, 140, 90), "puddle"),
        Shape.point(170.5, 80.5, "nail"),
        Shape.tag("rainy"),
    ]
).identified("every")


def marks(*shapes):
    return Shapes(shapes).identified("marks")


def pictures(folder, name="Streets"):
    """Two annotators on one picture, a model on a second, and nobody on a third."""
    names = ["first.png", "side street/ä 2.jpg", "third.png"]
    items = tuple(Item(one, 200, 100, path=f"input/{one}") for one in names)
    for item in items:
        (folder / item.path).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (200, 100), "tan").save(folder / item.path)
    annotations = (
        Annotation(names[0], EVERY_TYPE, "ana", lead_time=9.5),
        Annotation(names[0], marks(Shape.box((1, 2, 30, 40), "car")), "ben"),
    )
    predictions = (
        Annotation(names[1], marks(Shape.box((5, 5, 50, 50), "car", score=0.75)), "net", score=0.5),
    )
    guide = "# Guide\n\nBox *every* car. <script>alert(1)</script>"
    project = Project(
        name, LABELS, items, annotations, predictions, guide, label_studio=LabelStudioProject(2)
    )
    return State((project,), ("ana", "ben", "rita"))


def texts(name="Letters"):
    item = Item("letter", media="text", data={"text": "😀 Acme owes <b>Zeta</b>", "batch": 3})
    work = Annotation("letter", marks(Shape.span(ShapeType.TEXT_SPAN, 2, 6, "party")), "ana")
    return State((Project(name, (Label("party", "#00b050"),), (item,), (work,)),), ("ana",))


def recordings(folder):
    sound = io.BytesIO()
    with wave.open(sound, "wb") as writer:
        writer.setparams((1, 1, 8000, 0, "NONE", ""))
        writer.writeframes(bytes(range(250)) * 64)
    (folder / "call.wav").write_bytes(sound.getvalue())
    item = Item("call.wav", media="audio", path="call.wav")
    work = Annotation(item.name, marks(Shape.span(ShapeType.AUDIO_SPAN, 0.25, 1.5, "agent")), "ana")
    return State((Project("Calls", (Label("agent", "#00b050"),), (item,), (work,)),), ("ana",))


def log_in(url, access):
    session = LabelStudioClient(url)
    assert session.submit("/user/login/", {"email": access.login, "password": access.password})
    return session


def project_id(access):
    return int(access.url.split("/")[-2])


def own_task(name, folder, kind="fix", shape=ShapeType.BOX, attributes=True):
    """A curator's task on one picture with twelve objects of two classes. Returns the user's folders."""
    picture, shapes = Image.new("RGB", (800, 500), "#d9d4c7"), []
    for index in range(12):
        x, y, label = 120 + 185 * (index % 4), 100 + 150 * (index // 4), ("plum", "lime")[index % 3 == 0]
        fruit = Shape.ellipse((x - 36 - index, y - 30, x + 36 + index, y + 30), label)
        ImageDraw.Draw(picture).ellipse(fruit.bounds, {"plum": "purple", "lime": "olivedrab"}[label])
        drawn = {
            ShapeType.BOX: Shape.box(
                fruit.bounds, label, attributes={"large": index > 5} if attributes else {}
            ),
            ShapeType.POLYGON: Shape.polygon(fruit.geometry.simplify(1), label),
            ShapeType.POINT: Shape.point(x, y, label),
        }
        shapes.append(drawn[shape])
    picture.save(folder / "fruit.png")
    formats.write(Gold.of([(Item("fruit.png", 800, 500), shapes)]), folder / "fruit.geojson", "geojson")
    folders = Folders(folder / "tasks", folder / "out")
    new_task(
        name, [folder / "fruit.png"], folder / "fruit.geojson", folders, kind=kind, platform="label-studio"
    )
    return folders
