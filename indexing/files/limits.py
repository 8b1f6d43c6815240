"""The limits on input, all far above real use. docs/input.md repeats them."""

from tkr_search.indexing.errors import TkrError

MAX_POST_CHARS = 100_000  # X allows 25,000
MAX_LINE_CHARS = 32_000_000  # also one entry of a JSON array; a page of 500 tweets has about 2,000,000
MAX_FIELDS = 100  # of one post
MAX_FIELD_NAME_CHARS = 100
MAX_FIELD_CHARS = 5_000
MAX_ROW_LINES = 1_000
MAX_TITLE_ROWS = 50
MAX_NESTING = 100
MAX_UNPACKED_RATIO = 200  # posts pack 3 to 20 times
ALWAYS_UNPACKED_BYTES = 100_000_000


def check_unpacked_size(file: str, packed: int, unpacked: int) -> None:
    if unpacked > ALWAYS_UNPACKED_BYTES and unpacked > MAX_UNPACKED_RATIO * packed:
        raise TkrError(
            f"{file} unpacks to over {MAX_UNPACKED_RATIO} times its size, which is the limit; "
            "if you trust it, unpack it yourself"
        )
