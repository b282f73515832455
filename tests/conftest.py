import signal
import sys

import gymnasium
import pytest
from hypothesis import settings

from evosoma.brains import BRAINS
from evosoma.brains.rules import RULES
from evosoma.brains.spiking.rules import NEURONS, PLASTICITIES
from evosoma.common import plugins
from evosoma.search import SEARCHES
from evosoma.tasks import TASKS

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell starts a background job with Ctrl-C ignored.


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    """An empty current folder. What a test imports from it, or registers, is forgotten afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(plugins, "imported", {})
    tables = [
        (table, dict(table))
        for table in (BRAINS, RULES, NEURONS, PLASTICITIES, plugins.added, SEARCHES, TASKS, gymnasium.registry)
    ]
    yield tmp_path
    for table, before in tables:
        table.clear()
        table.update(before)
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]
