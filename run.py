"""Run a program of the project's own environment, which is made in .venv on first use.

python run.py evosoma train swingup
python run.py pytest
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PROGRAMS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")


def install(extras: str) -> None:
    """Only when pyproject.toml has changed since the last time."""
    stamp, wanted = ROOT / ".venv" / f"installed{extras}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("installing into .venv, which takes a minute or two", file=sys.stderr)
    venv.create(ROOT / ".venv", with_pip=True, symlinks=os.name != "nt")
    pip = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", f".{extras}"], cwd=ROOT, stdout=sys.stderr):
        sys.exit("the installation failed; pip's message above says why")
    stamp.write_bytes(wanted)


if sys.version_info < (3, 11):  # noqa: UP036 - this script may meet any Python
    sys.exit("evosoma needs Python 3.11 or newer")
if len(sys.argv) < 2:
    sys.exit(__doc__)
install("" if sys.argv[1] == "evosoma" else "[dev]")
command = [str(PROGRAMS / sys.argv[1]), *sys.argv[2:]]
try:
    # In place of this process, so that signals reach the program. Windows cannot do that.
    sys.exit(subprocess.call(command)) if os.name == "nt" else os.execv(command[0], command)
except FileNotFoundError:
    sys.exit(f"there is no program {sys.argv[1]} in {PROGRAMS}; try evosoma, pytest or python")
