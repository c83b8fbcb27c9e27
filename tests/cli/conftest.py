import json

import pytest
from typer.testing import CliRunner

from goldseed.cli.app import app
from tests.material import write_material


@pytest.fixture
def seed(tmp_path, monkeypatch):
    """Runs the command in an empty folder. `seed.json` returns the document of `--json`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GOLDSEED_DEBUG", raising=False)

    def run(line, *more, status=0):
        result = CliRunner().invoke(app, [*line.split(), *map(str, more)], catch_exceptions=False)
        assert result.exit_code in (status if isinstance(status, tuple) else [status]), result.output
        return result

    run.json = lambda line, *more, status=0: json.loads(run(line, *more, "--json", status=status).stdout)
    return run


@pytest.fixture
def mine(seed, tmp_path):
    """The task `mine`, of kind fix, for ASAP."""
    write_material(tmp_path / "data", images=1)
    seed("new mine --kind fix --platform asap --images data/images --gold data/gold")
    return tmp_path / "out/mine"
