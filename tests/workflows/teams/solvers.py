"""Simulated solvers of known skill, who work through their own accounts."""

import numpy as np

from goldseed import workflows
from goldseed.fixtures.build import context_as_built
from goldseed.fixtures.flaws.honest import honestly
from goldseed.fixtures.own import find_task
from goldseed.workflows.proving.work import ExerciseWork
from goldseed.workflows.scoring import last_placement


def solve(name, folders, skill=1.0, *, also=lambda state: state, seed=0):
    """Do that share of the work, with a steady hand. `also` may change the result before it is saved."""
    task, rng = find_task(name, folders.tasks), np.random.default_rng(seed)
    _, exercise = task.compose(context_as_built(task, folders))
    work = ExerciseWork(exercise)
    undone = rng.permutation(len(work.steps))[round(skill * len(work.steps)) :]
    state = work.state(work.leaving(work.steps[index] for index in undone))
    seeder = last_placement(task, None, folders, workflows.Options()).seeder
    seeder.connect()
    seeder.solve(exercise.start, also(honestly(exercise.start, state, rng, 0.95)))
