import sys

from goldseed.cli import printing
from goldseed.cli.time_left import TimeLeft


def test_the_time_left_follows_the_pace_and_begins_again_with_the_count():
    left = TimeLeft()
    assert left.at(0, 10, now=100) == ""
    assert left.at(2, 10, now=130) == "about 0:02:00 left"
    assert left.at(1, 10, now=500) == ""
    assert left.at(4, 10, now=503) == "about 0:00:06 left"
    assert left.at(0, 0, now=600) == ""


def test_the_bar_keeps_its_estimate_when_a_line_is_printed(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    run = printing.Run(as_json=False)
    run.progress("Proving", 0, 4)
    run.aside("one is done")
    run.progress("Proving", 1, 4)
    run.end_progress()
    assert " left" in capsys.readouterr().err.partition("one is done")[2]
