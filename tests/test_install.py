"""The wheel, installed away from the checkout. Its dependencies are those of the running environment."""

import json
import os
import subprocess
import sys

from support import ROOT, TINY, flags, launch
from uv import find_uv_bin


def test_a_read_only_wheel_trains_twice_at_once_for_a_generic_cpu_and_films(tmp_path):
    home = tmp_path / "un dossier d'été"
    site = home / "site"
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", home], cwd=ROOT, check=True)
    install = ["pip", "install", "--offline", "--no-deps", "--python", sys.executable, "--target", site]
    subprocess.run([find_uv_bin(), *install, *home.glob("*.whl")], check=True)
    installed = sorted(site.rglob("*"))
    for path in installed:
        path.chmod(0o555)
    variables = {"PYTHONPATH": site, "EVOSOMA_CACHE": home / "cache", "NUMBA_CPU_NAME": "generic"}
    options = {"cwd": home, "env": os.environ | variables | {"PYTHONDONTWRITEBYTECODE": "1"}}

    def finished(process):
        stdout, stderr = process.communicate(timeout=400)
        assert process.returncode == 0, stderr
        return json.loads(stdout)

    both = [launch("train", "swingup", *flags(TINY), "--generations", 3, "--json", **options) for _ in range(2)]
    first, second = map(finished, both)
    assert first["score"] == second["score"] and first["run"] != second["run"]
    assert json.loads((home / first["run"] / "about.json").read_text())["machines"][0]["cpu"] == "generic"

    assert len(finished(launch("evaluate", "pretrained:swingup", "--json", **options))["returns"]) == 100
    video = finished(launch("watch", first["run"], "--steps", 5, "--json", **options))
    assert (home / video["video"]).stat().st_size > 1000
    assert sorted(site.rglob("*")) == installed
    packaged = {path.relative_to(site) for path in installed}
    assert {path.relative_to(ROOT / "src") for path in (ROOT / "src").rglob("*.*") if path.suffix != ".pyc"} <= packaged
