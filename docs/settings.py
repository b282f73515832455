"""Write the settings reference from the models: python docs/settings.py"""

import json
import types
import typing
from pathlib import Path

from evosoma.brains import BRAINS
from evosoma.common.settings import look_up
from evosoma.runs.outline import Judging, Limits, Outline, Training, Validation
from evosoma.search import SEARCHES
from evosoma.studies.plan import Grid
from evosoma.tasks import TASKS, TWINS
from evosoma.tasks.gymnasium_task import GymnasiumTask

HEAD = """# Settings

Every key of an experiment or a study file. [Runs](runs.md#experiments) says how to set one. A recipe changes some of
these defaults: a run's `experiment.toml` holds the values that it used. `python docs/settings.py` writes this page.
"""
BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def allowed(field) -> str:
    kinds = typing.get_args(field.annotation) if isinstance(field.annotation, types.UnionType) else [field.annotation]
    if typing.get_origin(kinds[0]) is typing.Literal:
        return ", ".join(typing.get_args(kinds[0]))
    bounds = [(sign, getattr(rule, name, None)) for rule in field.metadata for name, sign in BOUNDS.items()]
    return ", ".join(f"{sign} {value:,.10g}" for sign, value in bounds if value is not None and value < 1e11)


def section(title: str, model: type, like: tuple[str, type] | None = None) -> str:
    """With `like`, only what differs from that model."""
    known = like[1].model_fields if like else {}
    lines, changed = [], []
    for key, field in model.model_fields.items():
        default = "" if field.is_required() or field.default is None else json.dumps(field.default, default=str)
        if key in known:
            changed += [f"`{key} = {default}`"] * (field.default != known[key].default)
        elif field.description:
            lines.append(f"| `{key}` | {default and f'`{default}`'} | {allowed(field)} | {field.description} |\n")
    parts = [f"As `{like[0]}`{', with ' * bool(changed)}{', '.join(changed)}.\n"] if like else []
    parts += ["| Key | Default | Allowed | Meaning |\n|---|---|---|---|\n" + "".join(lines)] * bool(lines)
    return "\n".join([f"### {title}\n", *parts])


def family(table: dict, model_of=lambda entry: entry) -> list[str]:
    """Each entry, set against the last one before it that it extends."""
    seen, sections = {}, []
    for name in table:
        model = model_of(look_up("name", table, name))
        like = next(((key, base) for key, base in reversed(seen.items()) if issubclass(model, base)), None)
        sections.append(section(f"`{name}`", model, like))
        seen[name] = model
    return sections


def page() -> str:
    tables = {f"`[{model.__name__.lower()}]`": model for model in (Training, Validation, Judging, Limits)}
    parts = [HEAD, "## The run\n", *(section(*item) for item in {"Top level": Outline, **tables}.items())]
    parts += ["## `[task]`, by `name`\n", *family(TASKS), section("Any Gymnasium id", GymnasiumTask)]
    hopper, pole = (look_up("twin", TWINS, name) for name in ("Hopper-v5", "CartPole-v1"))
    parts += [section("The twin of a MuJoCo id", hopper, ("Any Gymnasium id", pole))]
    parts += ["## `[brain]`, by `name`\n", *family(BRAINS)]
    parts += ["## `[search]` and `[[warmup]]`, by `method`\n", *family(SEARCHES, lambda search: search.Settings)]
    return "\n".join([*parts, "## A study\n", section("Top level, or each `[[grid]]`", Grid)])


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page(), "utf-8")
