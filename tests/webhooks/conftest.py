import pytest

from engram.service import background
from tests.support.webhooks import receiving


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(background, "POLL_SECONDS", 0.05)


@pytest.fixture
def receiver(team):
    """The team's webhooks end with it, or they would post to whatever gets its port next."""
    with receiving() as started:
        yield started
        for webhook in team.owner.query("webhooks", "id"):
            team.owner.mutate("webhookDelete", id=webhook["id"])
