"""The command line: one file a command, which parses, calls the library and prints. Slow imports wait for a command."""

import atexit
import contextlib
import functools
import gc
import io
import signal
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from evosoma.cli import catalogue, cluster, evaluate, export, report, resume, study, train, watch
from evosoma.errors import EvosomaError, InputError
from evosoma.version import __version__

COMMANDS: dict[str, Callable[..., str]] = {
    "train": train.train,
    "resume": resume.resume,
    "evaluate": evaluate.evaluate,
    "study": study.study,
    "watch": watch.watch,
    "report": report.report,
    "export": export.export,
    "scheduler": cluster.scheduler,
    "worker": cluster.worker,
    "list": catalogue.catalogue,
}

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"evosoma {__version__}")
        raise typer.Exit


@app.callback()
def _about(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")] = False,
) -> None:
    """Evolve brains whose dynamics do the work."""


def _reporting(command: Callable[..., str]) -> Callable[..., None]:
    """A command returns its results as text. They alone reach stdout, whatever a user's code prints."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        try:
            with contextlib.redirect_stdout(sys.stderr):
                from evosoma.common.plugins import import_modules

                import_modules(arguments.get("imports") or [])
                results = command(**arguments)
        except KeyboardInterrupt as interruption:
            print(f"evosoma: {str(interruption) or 'stopped'}", file=sys.stderr)
            raise typer.Exit(130) from None
        except (EvosomaError, OSError, MemoryError) as error:
            print(f"evosoma: {str(error) or 'out of memory'}", file=sys.stderr)
            raise typer.Exit(2 if isinstance(error, InputError) else 1) from None
        print(results)

    return run


for _name, _command in COMMANDS.items():
    app.command(_name)(_reporting(_command))


def main() -> None:
    atexit.register(gc.freeze)  # Collecting Numba's objects would hold up the exit for a third of a second.
    if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:  # It ends a command as Ctrl-C does.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):  # On Windows, a pipe has an encoding that lacks most characters.
        sys.stdout.reconfigure(errors="backslashreplace")
    app(prog_name="evosoma")
