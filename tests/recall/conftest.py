import pytest

from tests.support.server import running


@pytest.fixture(scope="module")
def unindexed(new_settings, server_clock):
    """A further server on the same store, whose every search Neo4j answers."""
    with running(new_settings(search_index_mb=0), server_clock) as started:
        yield started
