from datetime import datetime

import pytest

from engram.domain.dates import brief


@pytest.mark.parametrize(
    ("moment", "written"),
    [
        ("2026-03-01T00:00Z", "2026-03-01"),
        ("2026-03-01T00:00+01:00", "2026-02-28T23:00Z"),
        ("2026-03-01T09:30:15Z", "2026-03-01T09:30Z"),
        ("0900-03-01T00:00:01Z", "0900-03-01T00:00Z"),
    ],
)
def test_only_midnight_in_utc_is_a_date_alone(moment, written):
    assert brief(datetime.fromisoformat(moment)) == written
