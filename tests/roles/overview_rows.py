"""Who may see the overview."""

from tests.roles.table import reads, writes

ROWS = {
    "overview.get": reads("ADMIN", lambda api, team: api.query("overview", "proposals")),
    "near_match.count": reads("ADMIN", lambda api, team: api.query("overview", "conflicts")),
    "overview.list": reads(
        "ADMIN", lambda api, team: api.query("overviewList", "nodes { deviations }", list="FADING")
    ),
    "question.list": reads("ADMIN", lambda api, team: api.query("unansweredQuestions", "id")),
    "question.dismiss": writes(
        "ADMIN", lambda api, team: api.mutate("unansweredQuestionsDismiss", ids=["qst_1"])
    ),
}
