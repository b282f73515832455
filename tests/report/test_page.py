import csv
import json
import shutil
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

import evosoma
from evosoma.common.figures import rounded
from evosoma.reports import curves, results
from evosoma.reports.groups import by_task
from evosoma.reports.published import published
from evosoma.reports.sources import read
from evosoma.views.spiking import wiring
from evosoma.views.zoo import charts as zoo

STUDY = """
tasks = ["swingup"]
brains = ["simple", "small"]
seeds = [0, 1]
episodes = 4
settings = { brain.hidden = [6], search = { method = "openes", population = 8 }, warmup = [], limits.generations = 3 }
"""


@pytest.fixture(scope="module")
def run(tiny_run):
    return tiny_run()


@pytest.fixture
def copy(run, tmp_path):
    return Path(shutil.copytree(run, tmp_path / "copy"))


def groups_of(*folders):
    (groups,) = by_task(read(folders).runs).values()
    return groups


def logged(folder, column):
    with (folder / "log.csv").open() as file:
        return np.array([float(row[column] or "nan") for row in csv.DictReader(file)])


def test_in_chromium_the_page_is_silent_and_offline_and_shows_names_as_text(tiny_run, tmp_path):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser:
        pytest.skip("there is no chromium on the PATH")
    folder = tiny_run("<b>x</b>")
    experiment = folder / "experiment.toml"
    experiment.write_text(experiment.read_text().replace('"swingup"', "'<b>x</b> $\\frac$ <script>alert(1)</script>'"))
    (folder / "champion.npz").write_text("cut")
    made, events = evosoma.report(folder, tiny_run("<img src=x>"), out=tmp_path / "page.html"), []
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=browser) as chromium:
        page = chromium.new_page(viewport={"width": 1280, "height": 800})
        for kind in ("console", "pageerror", "dialog", "requestfailed"):
            page.on(kind, lambda event: events.append(event))
        page.on("request", lambda request: request.url.startswith("data:") or events.append(request.url))
        page.goto(made.path.as_uri())
        assert events == [made.path.as_uri()]
        assert "<b>x</b>" in page.inner_text("h1") and "<b>x</b>" in page.inner_text("table >> nth=-1")
        assert "<img src=x>" in page.inner_text("h1")
        assert page.locator("b, script").count() == 0
        assert page.evaluate("[...document.images].map(i => i.naturalWidth)") == [1600] * (len(made.figures) // 2)
        assert page.evaluate("document.documentElement.scrollWidth") <= 1280


def test_the_command_saves_each_figure_as_png_and_svg(copy, command):
    made = json.loads(command("report", copy, "--json").stdout)
    assert made["report"] == str(copy / "report.html")
    names = ["swingup-training", "swingup-shapes", "swingup-activations-recurrent"]
    assert made["figures"] == [f"{copy / 'report-figures' / name}.{kind}" for name in names for kind in ("png", "svg")]
    with Image.open(made["figures"][0]) as picture:
        assert picture.width == 1600
    assert {"generation", "swingup score"} <= set(ElementTree.parse(made["figures"][1]).getroot().itertext())


def test_curves_are_the_mean_over_seeds_of_any_length(run, tiny_run):
    longer = tiny_run(generations=6, seed=1)
    (group,) = groups_of(run, longer)
    lines = {line.get_label(): line for line in curves.training([group]).figure.axes[0].lines}
    for label, column in (("population: mean ± s.d.", "mean"), ("validation", "validation")):
        short, long = logged(run, column), logged(longer, column)
        expected = np.r_[(short + long[:4]) / 2, long[4:]]
        np.testing.assert_allclose(lines[label].get_xydata(), np.c_[1:7, expected][~np.isnan(expected)])
    assert lines["published"].get_ydata()[0] == 916


def test_other_settings_get_their_own_label_and_another_task_no_published_score(run, tiny_run):
    table = results.results(groups_of(run, tiny_run(settings={"task.hide_velocities": True})))
    assert [(row[1], row[-1]) for row in table.rows] == [
        ("recurrent, hide_velocities=false", "916 ± 79"),
        ("recurrent, hide_velocities=true", "–"),
    ]


def test_settings_that_only_training_reads_keep_the_published_score():
    task = {"name": "walker", "training_effort": 5.0, "training_iterations": 0.5}
    group = SimpleNamespace(task="walker", brain="same", runs=[SimpleNamespace(outline=SimpleNamespace(task=task))])
    assert published(group) == (318, 46)


def test_a_study_is_reported_while_it_is_going(tmp_path):
    (tmp_path / "plan.toml").write_text(STUDY)
    study = evosoma.study(tmp_path / "plan.toml", out=tmp_path / "study", workers=1, progress=False)
    unfinished, unstarted = sorted(study.path.glob("*small*"))
    (unfinished / "result.json").write_text('{"scoring": [4')
    shutil.rmtree(unstarted)
    page, simple = evosoma.report(study.path).path.read_text("utf-8"), study.rows[0]
    assert "2 of its 4 runs have no result yet" in page
    assert " · ".join(rounded(score) for score in simple.seeds.values()) in page
    assert simple.worded()[6] in page
    assert "892 ± 177" in page and "805 ± 296" in page


def test_a_run_of_one_generation_gets_its_figures(tiny_run):
    assert len(evosoma.report(tiny_run(generations=1)).figures) == 6


@pytest.mark.parametrize("tail", [b"5,cmaes,40,123,0.5,1", b"\0" * 200_000 + b"\n", b"\xff\xfe,\n"], ids=range(3))
def test_a_log_cut_off_in_a_line_keeps_its_whole_lines(copy, tail):
    expected = logged(copy, "mean")
    with (copy / "log.csv").open("ab") as log:
        log.write(tail)
    np.testing.assert_array_equal(read([copy]).runs[0].log["mean"], expected)


@pytest.mark.parametrize(
    ("cut", "removed", "note", "figures"),
    [
        (["champion.npz", "checkpoint.npz"], [], "champion.npz: it is truncated", 2),
        (["experiment.toml"], ["champion.npz"], "no champion yet", 2),
        ([], ["experiment.toml", "log.csv", "champion.npz"], "no generation yet", 0),
    ],
)
def test_a_run_killed_while_writing_gets_what_there_is(copy, cut, removed, note, figures):
    for name in cut:
        (copy / name).write_bytes((copy / name).read_bytes()[:15])
    for name in removed:
        (copy / name).rename(copy / f".{name}.part")
    made = evosoma.report(copy)
    assert note in made.path.read_text("utf-8")
    assert len(made.figures) == figures


@pytest.mark.parametrize(("name", "message"), [(".", "holds no run"), ("a", "does not exist"), ("b", "is a file")])
def test_a_folder_that_is_no_run_gets_a_message(command, name, message):
    Path("b").touch()
    result = command("report", name)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert list(Path().iterdir()) == [Path("b")]


def test_a_zoo_run_gets_its_figures_and_its_bars_are_those_of_evaluate(untrained, tmp_path):
    small = {"search.population": 10, "search.finalists": 1, "validation.episodes": 1}
    small |= {"task.moves": 40, "task.arena_trials": 2}
    run = evosoma.train("zoo", generations=2, settings=small, out=tmp_path / "zoo", workers=1, progress=False)
    names = [path.stem.split("-")[1] for path in evosoma.report(run).figures[::2]]
    assert names == ["training", "generations", "arena", "weights", "wiring"]

    (group,) = groups_of(run.path)
    group.runs[0].agent = walker = untrained("zoo", "spiking", reflexes=True)
    walker.experiment["task"] |= {"moves": 5, "arena_trials": 1, "calls": False}
    walker.genome = walker.brain.genome([("hum", motor, 0.5) for motor in ("body_left", "body_right")] * 2)
    group.runs[0].measures = {f"no-stdp: after.{test}": share for test, share in zip(zoo.TESTS, (0.25, 0.75, 0.5, 1))}
    before, _, stored, _ = (bars.datavalues.tolist() for bars in zoo.arena(group).figure.axes[0].containers)
    assert before == [*evosoma.evaluate(walker, episodes=zoo.LIVES).findings["before"].values(), 0]
    assert before[:2] == [1, 0] and stored == [0.25, 0.75, 0.5, 1, 0.25]


def test_a_large_wiring_is_a_matrix_with_a_mark_for_each_projection(untrained):
    agent = untrained("zoo", "spiking", assemblies=100, projections=852)
    projections = agent.brain.wiring(agent.genome)
    marks = wiring.wiring("", "", agent.brain, projections).figure.axes[0].collections
    signs = [projection.weight > 0 for projection in projections]
    assert [len(each.get_offsets()) for each in marks] == [signs.count(True), signs.count(False)]
