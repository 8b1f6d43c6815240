import pytest

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.temporary import needing_temporary_space, temporary_database


def test_a_full_temporary_folder_is_named_as_the_cause():
    db = temporary_database()
    db.execute("PRAGMA max_page_count = 4")
    db.execute("CREATE TABLE texts (text)")
    with pytest.raises(TkrError, match="TMPDIR"), needing_temporary_space():
        db.execute("INSERT INTO texts VALUES (zeroblob(100000))")
