"""`python -m benchmarks [--record] [SUITE...]` prints the figures of the files in `suites/`.

A suite defines `measure(folder)`, which yields `Figure`s, and the first paragraph of its docstring
gives the method. `report.SUBJECTS` names its page. Each suite runs in a process of its own, with
`folder / "home"` as its SIGHTBENCH_HOME.
"""

import importlib
import inspect
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from benchmarks import report
from benchmarks.processors import avx2_environment, instructions
from tests.support.site import REAL_SERVICES

ROOT = Path(__file__).parents[1]
SUITES = sorted(path.stem for path in ROOT.glob("benchmarks/suites/[a-z]*.py"))


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(SUITES))
@click.option("--record", is_flag=True, help="Also write the tables into docs/performance/.")
@click.option("--native", is_flag=True, help="Use AVX-512 too, where the processor has it.")
@click.option("--here", is_flag=True, hidden=True)
def main(names, record, native, here):
    if here:
        click.echo(section := run_suite(*names))
        if record:
            report.record(*names, section)
        return
    if not native:
        os.environ.update(avx2_environment())
    failed = [
        name
        for name in names or SUITES
        if subprocess.call(
            [python_for(name), "-m", "benchmarks", name, "--here", *["--record"] * record], cwd=ROOT
        )
    ]
    if failed:
        raise click.ClickException(f"These suites failed: {', '.join(failed)}.")


def python_for(name):
    return ROOT / ".venv-deep/bin/python" if name.startswith("deep") else sys.executable


def run_suite(name):
    for variable in REAL_SERVICES:
        os.environ.pop(variable, None)
    with tempfile.TemporaryDirectory(prefix="sightbench-bench-") as folder:
        os.environ["SIGHTBENCH_HOME"] = f"{folder}/home"
        suite = importlib.import_module(f"benchmarks.suites.{name}")
        rows = []
        for figure in suite.measure(Path(folder)):  # A suite takes minutes: show that it moves.
            rows.append(report.cells(figure))
            click.echo(f"{name}: {'; '.join(rows[-1])}", err=True)
    return report.section(name, inspect.getdoc(suite), rows, instructions())


main()
