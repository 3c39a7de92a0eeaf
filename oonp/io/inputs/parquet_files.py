"""Reads Parquet files."""

from collections.abc import Iterator

from oonp.errors import OonpError, require_extra
from oonp.io.inputs.base import InputFile, InputItem, Record
from oonp.io.inputs.records import convert_records


def read_parquet(file: InputFile) -> Iterator[InputItem]:
    """Yield a document for each row."""
    with require_extra("parquet", f"{file.path}: Parquet"):
        import pyarrow as pa
        import pyarrow.parquet as pq
    try:
        with pq.ParquetFile(file.path) as table:
            rows = (row for batch in table.iter_batches(batch_size=256) for row in batch.to_pylist())
            records = (Record(number, row) for number, row in enumerate(rows, 1))
            yield from convert_records(records, str(file.path), file.stem, file.options)
    except pa.ArrowException, OSError:
        raise OonpError(f"{file.path}: corrupt, or not Parquet; write it again") from None
