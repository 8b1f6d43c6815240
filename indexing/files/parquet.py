"""Parquet, a batch at a time. Values keep their types, so lists and nested objects survive."""

from collections.abc import Iterator
from typing import IO

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.items import Record
from tkr_search.indexing.files.limits import check_unpacked_size

_BATCH_ROWS = 1024


def read(stream: IO[bytes], file: str) -> Iterator[Record]:
    import pyarrow
    import pyarrow.parquet

    size = stream.seek(0, 2)
    try:
        table = pyarrow.parquet.ParquetFile(stream)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        check_unpacked_size(file, size, sum(group.total_byte_size for group in groups))
        batches = table.iter_batches(_BATCH_ROWS, use_threads=False)
        for number, fields in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
            yield Record(fields, file, number)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        cause = str(error).partition("\n")[0]
        raise TkrError(f"{file} is a damaged Parquet file ({cause}); write or copy it again") from None
