"""Loads task folders with Harbor's own parser, and prints their names. It needs a Python with harbor."""

import sys
import tomllib

from harbor.models.task.task import Task
from harbor.models.task.verifier_mode import resolve_verifier_environment_definition

for folder in sys.argv[1:]:
    task = Task(folder)
    # Harbor passes over a key that it does not know.
    assert task.config.model_dump(exclude_unset=True) == tomllib.loads(task.paths.config_path.read_text())
    assert resolve_verifier_environment_definition(task.config, task.paths).directory == task.paths.tests_dir
    assert Task.is_valid_dir(folder) and task.instruction
    print(task.name)
