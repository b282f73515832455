"""The manual's examples run, cut down to one generation of two short episodes."""

import re
import runpy
import shlex
import shutil
from concurrent.futures import Future
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, command

import evosoma
from evosoma.rollout.workers import Workers
from evosoma.runs.trainer import Trainer

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(sh|python|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)


class InThisProcess:
    """In place of worker processes, which would not be cut down."""

    def size(self):
        return 1

    def submit(self, function, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future

    result, finished = staticmethod(Future.result), staticmethod(set)


@pytest.fixture
def cut_down(monkeypatch):
    play, watch = Workers.play, evosoma.watch

    def play_two(self, rollout, batch):
        outcome = play(self, rollout, batch.part(slice(2))._replace(horizon=5))
        return {key: np.resize(rows, (len(batch.who), *rows.shape[1:])) for key, rows in outcome.items()}

    monkeypatch.setattr(Workers, "play", play_two)
    monkeypatch.setattr(Workers, "remote", InThisProcess())
    monkeypatch.setattr(Trainer, "limit", lambda self: "generations" if self.tally.generations else None)
    monkeypatch.setitem(vars(evosoma), "watch", lambda *given, **named: watch(*given, **named | {"steps": 2}))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples_run(page, workplace, cut_down):
    shutil.copytree(ROOT / "examples", "examples")
    names = {}
    for kind, text in BLOCK.findall(page.read_text("utf-8")):
        if file := re.match(r"# (\w+\.(?:py|toml))\n", text):
            Path(file[1]).write_text(text, "utf-8")
        elif kind == "python":
            exec(compile(text, str(page), "exec"), names)
        else:
            for line in text.replace("\\\n", " ").splitlines():
                program, *words = shlex.split(line, comments=True)
                done = command(*words)
                assert (program, done.exit_code) == ("evosoma", 0), f"{line}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], path


def test_the_settings_reference_is_current():
    page = runpy.run_path(str(ROOT / "docs" / "settings.py"))["page"]()
    assert page == (ROOT / "docs" / "settings.md").read_text("utf-8"), "run: python docs/settings.py"
