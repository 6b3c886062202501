"""A corpus listed in a CSV file of path, split, speaker and text."""

import csv
import io
import os
from pathlib import Path

from ..errors import BadInput, suggest
from .recording import SPLITS, Listing, Recording, words_of

COLUMNS = ("path", "split", "speaker", "text")


def holds(source: Path) -> bool:
    """Whether this is a manifest, or a folder with one."""
    return source.is_file() or (source / "manifest.csv").is_file()


def recordings(source: Path) -> Listing:
    """A recording for each row. Relative paths start from the manifest's folder."""
    manifest = source if source.is_file() else source / "manifest.csv"
    header, rows = _table(manifest)
    seen: dict[str, tuple[int, str]] = {}
    for line, cells in rows:
        where = f"{manifest}:{line}"
        if len(cells) != len(header):
            yield (
                f"{where}: {len(cells)} cells under {len(header)} columns. "
                "Give every column a cell, and put quotes around text that has a comma."
            )
            continue
        row = dict(zip(header, cells, strict=True))
        name, split, speaker, text = (row.pop(column) for column in COLUMNS)
        split, path = split.lower(), manifest.parent / name
        first, first_split = seen.setdefault(os.path.realpath(path), (line, split))
        if not name or not speaker:
            yield f"{where}: the {'speaker' if name else 'path'} is empty. Fill it in."
        elif split not in SPLITS:
            yield f"{where}: unknown split '{split}'. {suggest(split, SPLITS)}"
        elif first != line:
            yield (
                f"{where}: {name} is listed in {split}, but line {first} has it in {first_split}. "
                "List each recording once."
            )
        else:
            yield Recording(
                name=name,
                path=path,
                split=split,
                speaker=speaker,
                words=words_of(text),
                columns=row,
            )


def _table(manifest: Path) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The column names, and each row that is not blank with its line number."""
    remedy = f"A manifest is a UTF-8 CSV file whose first line is {','.join(COLUMNS)}."
    try:
        text = manifest.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise BadInput(f"{manifest}: cannot be read as text ({error}). {remedy}") from None
    if "\0" in text:
        raise BadInput(f"{manifest}: is not UTF-8 text. {remedy}")
    # Strict, since an unclosed quote would otherwise swallow the rows after it.
    reader = csv.reader(io.StringIO(text), skipinitialspace=True, strict=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise BadInput(f"{manifest}:{reader.line_num}: {error}. Check the quotes.") from None
    rows = [(line, cells) for line, cells in rows if any(cells)]
    line, names = rows[0] if rows else (1, [])
    header = [name.lower() for name in names]
    if absent := [column for column in COLUMNS if column not in header]:
        raise BadInput(f"{manifest}:{line}: no column named {' or '.join(absent)}. {remedy}")
    if twice := [name for name in header if header.count(name) > 1]:
        raise BadInput(f"{manifest}:{line}: two columns are named '{twice[0]}'. Rename one.")
    return header, rows[1:]
