"""One row for each battle, streamed to CSV or Parquet."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from analysis.present.render import as_csv, csv_file
from sim import VERSION
from sim.errors import InputError
from weathergage._files.text import path_of
from weathergage._outputs.forms import Out
from weathergage._outputs.ownership import RECORDS, remember
from weathergage._outputs.writing import atomically, claim, same_file


def claim_records(records: object, out: object, force: bool, inputs: Iterable[Path]) -> Path:
    path = path_of(records)
    if out is not None and same_file(path, path_of(out.path if isinstance(out, Out) else out)):
        raise InputError(f"--records and --out both name {path}. Give each a file of its own.")
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(
            f"records cannot go to {path}. Allowed: a name that ends in .csv or .parquet."
        )
    return claim(path, force, RECORDS, inputs)


def write_records(path: Path, runs: Iterator[dict[str, Any]]) -> None:
    import pyarrow as pa
    from pyarrow import csv, parquet

    tables = map(pa.table, runs)
    first = next(tables)
    with atomically(path) as file:
        if path.suffix.lower() == ".parquet":
            writer = parquet.ParquetWriter(
                file, first.schema.with_metadata({"weathergage_records": VERSION})
            )
        else:
            header = as_csv([dict.fromkeys(first.column_names)]).partition("\n")[0]
            file.write(csv_file(header + "\n"))
            options = csv.WriteOptions(include_header=False, quoting_style="none")
            writer = csv.CSVWriter(file, first.schema, write_options=options)
        with writer:
            for table in chain([first], tables):
                writer.write_table(table)
    remember(path, RECORDS)
