"""Grids of runs, and the table that compares them."""

from pathlib import Path

SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("shipped").glob("*.toml"))}
