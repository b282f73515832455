"""evosoma list"""

from typing import Any

from evosoma.cli import options


def catalogue(imports: options.Imports = None, as_json: options.AsJson = False) -> str:
    """Show the tasks, brains, searches, recipes, studies and pretrained agents."""
    from evosoma.brains import BRAINS
    from evosoma.common.settings import look_up
    from evosoma.runs.agent import pretrained
    from evosoma.search import SEARCHES
    from evosoma.studies import SHIPPED
    from evosoma.tasks import TASKS, TWINS

    def described(table: dict[str, Any]) -> dict[str, str]:
        return {name: (look_up("name", table, name).__doc__ or "").strip().partition("\n")[0] for name in table}

    sections = {
        "tasks": described(TASKS) | {"ENV_ID": "Any Gymnasium environment, module:Id too."},
        "twins": described(TWINS),
        "brains": described(BRAINS),
        "searches": described(SEARCHES),
        "recipes": {
            "default": "The best we know.",
            "paper": "The published one.",
            "full": "In the zoo: `wiring`, grown to 100 assemblies.",
            "wiring": "In the zoo: the paper's genes and GA, with five assemblies.",
        },
        "studies": {name: path.read_text("utf-8").partition("\n")[0].lstrip("# ") for name, path in SHIPPED.items()},
        "agents": {f"pretrained:{task}": f"A champion of {task}." for task in pretrained()},
    }
    if as_json:
        return options.to_json(sections)
    blocks = (
        [f"{title}:", *(f"  {name:<26} {text}" for name, text in rows.items())] for title, rows in sections.items()
    )
    return "\n\n".join(map("\n".join, blocks))
