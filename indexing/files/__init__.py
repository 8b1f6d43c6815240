"""Bytes to records: archives, tables, JSON and plain lines. Every input file is read through here."""

from tkr_search.indexing.files.items import ReadOptions, Record, Skip
from tkr_search.indexing.files.records import read_lines, read_numbered_lines, read_records
from tkr_search.indexing.files.sources import total_bytes
from tkr_search.indexing.files.values import as_id, as_text, pick

__all__ = [
    "ReadOptions",
    "Record",
    "Skip",
    "as_id",
    "as_text",
    "pick",
    "read_lines",
    "read_numbered_lines",
    "read_records",
    "total_bytes",
]
