"""Time Fadeline beside its peers: `python -m benchmarks [--avx2] DATA [NAME]...`."""

from importlib import import_module
from pathlib import Path

import click
from rich.console import Console
from rich.table import Table

from .measure import MissingPeer, hold_to_avx2, one_thread

NAMES = sorted({path.stem for path in Path(__file__).parent.glob("[a-z]*.py")} - {"measure"})


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--avx2", is_flag=True, help="Hold Numba, NumPy and OpenBLAS to AVX2.")
def main(data: Path, names: tuple[str, ...], avx2: bool) -> None:
    """Run the benchmarks on the speech under DATA, the test data folder."""
    one_thread()
    if avx2:
        hold_to_avx2()
    table = Table("Job", "Fadeline", "Peer", "Ratio", "Target", "Agreement", box=None)
    for name in names or NAMES:
        try:
            for row in import_module(f"benchmarks.{name}").rows(data.resolve()):
                ratio = row.peer_seconds / row.our_seconds
                table.add_row(
                    row.job,
                    f"{row.work / row.our_seconds:,.0f} {row.unit}/s" if row.work else "",
                    row.peer + f": {row.work / row.peer_seconds:,.0f}" * bool(row.work),
                    f"{ratio:.2f}×",
                    f"{row.target:.3g}× {'met' if ratio >= row.target else 'MISSED'}",
                    row.agreement,
                )
        except (MissingPeer, ModuleNotFoundError) as missing:
            table.add_row(name, "", f"not run: {missing}")
    Console(width=200, markup=False).print(table)


if __name__ == "__main__":
    main()
