import doctest
import importlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = [link.name for link in (ROOT / ".typing/goldseed").iterdir()]
WITH_EXAMPLES = [
    ".".join(("goldseed", *path.relative_to(ROOT).with_suffix("").parts))
    for package in sorted(PACKAGES)
    for path in sorted((ROOT / package).rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_examples_run(module):
    result = doctest.testmod(importlib.import_module(module))
    assert result.attempted and not result.failed
