import pytest

from tests.support.relay import Relay


@pytest.fixture(scope="module")
def relay(database_settings):
    with Relay(database_settings.uri) as relay:
        yield relay
