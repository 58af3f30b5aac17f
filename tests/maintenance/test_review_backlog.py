"""The backlog counts over a whole store, so no other test may write to it meanwhile."""

from tests.support.metrics import metric


def test_metrics_count_the_review_backlog(installation):
    with installation.serving() as owner:
        assert metric(owner.http, "engram_review_backlog") == 0
        owner.write("Water the plants.", propose=True)
        assert metric(owner.http, "engram_review_backlog") == 1
