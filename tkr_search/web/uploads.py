"""Files that a client sends."""

import re
from collections.abc import Collection, Mapping
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fastapi import HTTPException

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import ReadOptions, Skip, read_records

MOST_ROWS = 10_000


def uploaded_rows(body: bytes, name: str, columns: Collection[str]) -> list[Mapping[str, Any]]:
    """The rows of a table or a JSON file. A header is the row with most of the `columns`."""
    ending = re.search(r"(\.[A-Za-z0-9]{1,8}){1,2}\Z", name)
    with TemporaryDirectory() as folder:
        path = Path(folder, "sheet" + (ending[0] if ending else ""))
        path.write_bytes(body)
        try:
            records = list(islice(read_records(path, ReadOptions(), header_names=columns), MOST_ROWS + 1))
        except TkrError as error:
            raise HTTPException(422, str(error).replace(str(path), name)) from error
    if len(records) > MOST_ROWS:
        raise HTTPException(422, f"{name} has over {MOST_ROWS:,} rows; give it to `tkr estimate`.")
    if bad := next((each for each in records if isinstance(each, Skip)), None):
        raise HTTPException(422, f"Cannot read line {bad.line} of {name}: {bad.detail or bad.reason}.")
    return [each.fields for each in records if not isinstance(each, Skip)]
