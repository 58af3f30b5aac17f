from datetime import UTC, datetime

from engram.domain.overview.usage import WorkspaceUsage
from tests.support.server import running
from tests.support.waiting import wait_until

TOKEN = "ghp_" + "a1" * 18
PLANTS = "Who waters the plants?"


def questions(team):
    found = team.owner.query("unansweredQuestions", "text times")
    return [(question["text"], question["times"]) for question in found]


def await_recalls(team, count):
    activity = {"activity": {"recalls": count}}
    wait_until(lambda: team.owner.query("overview", "activity { recalls }") == activity)


def test_only_the_teams_own_are_kept_redacted_and_while_the_policy_allows(team, stored_text, clock):
    agent = team.agent
    agent.write("The ferry leaves at noon.")
    agent.recall("Is the zebra asked for too early?")
    team.set_policy(keepUnansweredQuestions=True, redactSecrets=False)
    agent.user("u-1").recall("Where is my zebra?")
    agent.recall("Where is her zebra?", filter={"scopes": [{"type": "USER", "name": "u-1"}]})
    agent.query("context", "text", query="Where is his zebra?", user="u-2")
    agent.query("context", "text", query="Where is our zebra?", session="chat")
    agent.recall("When does the ferry leave?")
    agent.recall(f"Is {TOKEN} valid?")
    agent.recall(PLANTS)
    await_recalls(team, 8)
    agent.query("context", "text", query="who  waters the plants?")
    await_recalls(team, 9)

    assert questions(team) == [(PLANTS, 2), ("Is [REDACTED github-token] valid?", 1)]
    assert "zebra" not in stored_text(team) and TOKEN not in stored_text(team)
    assert "plants" not in team.owner.http.get("/api/export", headers=team.owner.headers).text
    clock.advance(days=14)
    assert questions(team) == []

    agent.recall("Do the plants need light?")  # It has not been stored when the policy changes.
    team.set_policy(keepUnansweredQuestions=False)
    await_recalls(team, 10)
    assert "plants" not in stored_text(team)
    assert team.owner.verify()["intact"]


def test_erasing_the_workspace_takes_even_those_that_were_not_stored_yet(
    team, other_team, stored_text
):
    team.set_policy(keepUnansweredQuestions=True)
    team.owner.recall(PLANTS)
    await_recalls(team, 1)
    team.owner.recall("Do the plants need light?")

    team.owner.mutate("workspaceErase", confirmName="Team")

    other_team.owner.recall(PLANTS)
    await_recalls(other_team, 1)
    assert "plants" not in stored_text(team) and "DailyRecalls" not in stored_text(team)


def test_a_server_deletes_what_has_expired(team, new_settings, stored_text, clock):
    team.set_policy(keepUnansweredQuestions=True)
    team.owner.recall("Who feeds the cat?")
    await_recalls(team, 1)
    clock.advance(days=-31)
    team.owner.recall(PLANTS)
    await_recalls(team, 1)

    with running(new_settings(bootstrap=False)):
        wait_until(lambda: stored_text(team).count("DailyRecalls") == 1)

    assert "plants" not in stored_text(team) and "feeds the cat" in stored_text(team)


def test_a_long_question_is_cut_only_after_it_is_redacted():
    usage = WorkspaceUsage(since=datetime.now(UTC))
    usage.asked.append((f"{'x' * 280} {TOKEN} {'y' * 50}", usage.since))

    [question] = usage.questions()

    assert (len(question.text), question.text[280:]) == (300, " [REDACTED github-t…")
