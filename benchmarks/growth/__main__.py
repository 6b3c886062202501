"""How cost grows with the job: `python -m benchmarks.growth DATA [NAME]...`."""

from importlib import import_module
from pathlib import Path

import click

from ..measure import one_thread

NAMES = ["blocks", "graphs", "shapes", "tenfold"]


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
def main(data: Path, names: tuple[str, ...]) -> None:
    """Print a Markdown table for each name. DATA is the test data folder."""
    one_thread()
    for name in names or NAMES:
        module = import_module(f"{__package__}.{name}")
        print(f"\n{module.__doc__}\n")
        for number, row in enumerate(module.table(data.resolve())):
            print(
                "|", " | ".join(row), "|" + ("\n|" + "---|" * len(row)) * (number == 0), flush=True
            )


main()
