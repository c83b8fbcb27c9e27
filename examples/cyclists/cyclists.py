"""A task in a package of its own: box every bicycle, and report how many there are."""

from goldseed.fixtures import Context, Exercise, Need, Task
from goldseed.gold import Label, Project, ShapeType, Source, State
from goldseed.grading import Check, Drawn, Finding, Rubric
from goldseed.synth.scenes import streets

BICYCLE, COUNT = Label("bicycle", type=ShapeType.BOX), "output/count.txt"
INSTRUCTION = f"In the project `Cyclists`, box every bicycle. Then write how many there are in `{COUNT}`."


class CountReported(Check, frozen=True, kw_only=True):
    count: int

    def measure(self, evidence):
        right = evidence.file(COUNT).strip() == b"%d" % self.count
        return Finding.whether(right, f"there are {self.count} bicycles")

    def near_miss(self, solved, rng):
        return solved.capture.with_files({COUNT: b"%d" % (self.count + 1)})


def source(context: Context) -> Source:
    rng, names = context.rng("streets"), [f"street_{number}.jpg" for number in range(6)]
    return streets(rng, names, {"bicycle": int(rng.integers(8, 16)), "car": 12})


def recipe(source: Source, context: Context) -> Exercise:
    gold = source.gold.mapped(lambda shapes: shapes.labelled(BICYCLE.name))
    items = tuple(item.but(path=f"input/{item.name}") for item in gold.items)
    start, count = State((Project("Cyclists", (BICYCLE,), items),)), len(gold.all_shapes())
    rubric = Rubric(
        Drawn(name="bicycles boxed", weight=80, gold=gold.shapes, share=0.9),
        CountReported(name="count reported", weight=20, count=count),
    )
    solved = start.with_work(gold.shapes)
    return Exercise(INSTRUCTION, start, solved, rubric, answers=lambda capture: {COUNT: b"%d" % count})


TASK = Task(
    "cyclists", "Box and count bicycles", ("cvat", "label-studio"), source, recipe, (Need("bicycle"),)
)
