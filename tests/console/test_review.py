import pytest

ALERT, NOTICE = "[role=alert]", "main [role=status]"


def choices(page):
    return [box["value"] for box in page.html.select("[type=checkbox][name=proposal]")]


def statuses(team, *memories):
    return [team.owner.get(memory)["status"] for memory in memories]


def test_a_proposal_shows_who_why_and_what_it_conflicts_with(team, admin):
    team.owner.write("Contractors get read-only access to production.", memoryClass="FACT")
    team.agent.write("Contractors never get read-only access to production.")

    page = admin.open("/review")

    assert page.text(".count") == "1"
    assert "member agent for Owner" in page.text(".proposed > .meta")
    assert page.text(".held") == "It closely resembles a rule or fact."
    assert "Possible conflict" in page.text(".context")
    assert page.texts(".context .text") == ["Contractors get read-only access to production."]


def test_an_edit_shows_what_changes_and_approving_applies_it(team, admin):
    rule = team.owner.write("Refunds above 200 need approval.", memoryClass="RULE")
    team.agent.update(rule, content="Refunds above 500 need approval.", metadata={"by": "bot"})

    page = admin.open("/review")
    assert (page.texts("del"), page.texts("ins")) == (["200", "{}"], ["500", '{"by": "bot"}'])
    page = page.press("Approve")

    assert page.text(NOTICE) == "Approved 1 proposal."
    assert "Nothing is waiting" in page.text()
    assert team.owner.get(rule)["content"] == "Refunds above 500 need approval."
    assert admin.open("/review").texts(NOTICE) == []


def test_edit_and_approve_keeps_what_was_typed_when_it_fails(team, admin):
    proposal = team.agent.write("Deploy on Fridays.", propose=True, tags=["a, b"])

    failed = admin.open("/review").press(
        "Approve with these changes", content="Never deploy on Fridays.", title="x" * 301
    )
    assert failed.status == 400
    assert failed.value("details[open] textarea") == "Never deploy on Fridays."
    assert "300 characters" in failed.text(".problem")
    failed.press("Approve with these changes", title="")

    approved = team.owner.get(proposal)
    assert (approved["status"], approved["content"]) == ("ACTIVE", "Never deploy on Fridays.")
    assert approved["tags"] == ["a, b"]


def test_edit_and_approve_after_a_conflict_keeps_the_authors_change(team, admin):
    proposal = team.agent.write("Deploy on Fridays.", propose=True)
    page = admin.open("/review")
    team.agent.update(proposal, content="Deploy on Mondays.")

    failed = page.press("Approve with these changes", title="Deploys")
    failed.press("Approve with these changes")

    approved = team.owner.get(proposal, "status title content")
    assert approved == {"status": "ACTIVE", "title": "Deploys", "content": "Deploy on Mondays."}


def test_rejecting_keeps_the_reason(team, admin):
    proposal = team.agent.write("Skip the tests.", propose=True)

    admin.open("/review").press("Reject it", reason="Never.")

    assert team.owner.get(proposal)["rejectionReason"] == "Never."


@pytest.mark.parametrize(
    ("button", "status"), [("Approve selected", "ACTIVE"), ("Reject them", "REJECTED")]
)
def test_a_bulk_decision_leaves_out_what_changed_meanwhile(team, admin, button, status):
    texts = ["Left alone.", "Otters like plums.", "Invoices go out weekly."]
    proposals = [team.agent.write(text, propose=True) for text in texts]
    page = admin.open("/review")
    team.agent.update(proposals[2], content="Invoices never go out.")

    page = page.press(button, proposal=choices(page)[:2])

    assert page.status == 409
    assert "1 of 2. “Invoices never go out.”: member agent has changed" in page.text(ALERT)
    assert "Invoices never go out." in page.text()
    assert statuses(team, *proposals) == ["PROPOSED", status, "PROPOSED"]


def test_an_edit_is_not_approved_over_a_change_that_the_admin_has_not_seen(team, admin):
    rule = team.owner.write("Keep logs for 30 days.", memoryClass="RULE")
    team.agent.update(rule, content="Keep logs for 7 days.")
    page = admin.open("/review")
    team.owner.update(rule, content="Keep logs for 90 days.")

    page = page.press("Approve")
    assert page.status == 409
    assert page.texts("del") == ["90"]
    assert "has changed since this was proposed" in page.text()

    page.press("Approve")
    assert team.owner.get(rule)["content"] == "Keep logs for 7 days."


def test_deciding_on_nothing_says_so(team, admin):
    team.agent.write("Waiting.", propose=True)
    page = admin.open("/review").press("Approve selected")
    assert page.text(ALERT) == "Select at least one proposal first."


def test_the_queue_is_paged_and_an_emptied_page_leads_to_the_first(team, admin):
    team.agent.write_many([{"content": f"Proposal {n}.", "propose": True} for n in range(11)])

    last = admin.open("/review").follow("Next page")
    assert last.texts(".proposed > .text") == ["Proposal 0."]

    assert len(choices(last.press("Approve"))) == 10


def test_a_refusal_on_an_emptied_page_is_shown(team, admin):
    team.agent.write_many([{"content": f"Proposal {n}.", "propose": True} for n in range(11)])
    last = admin.open("/review").follow("Next page")
    last.press("Reject it")

    refused = last.press("Approve")

    assert "Approved 0 of 1" in refused.text(ALERT)
    assert len(choices(refused)) == 10


@pytest.mark.parametrize(
    ("button", "left"),
    [
        ("This one is right", "SUPERSEDED"),
        ("Merge into this one", "MERGED"),
        ("Keep both", "ACTIVE"),
    ],
)
def test_a_possible_conflict_is_settled(team, admin, button, left):
    older = team.member.write("Uploads may be at most 25 MB.")
    newer = team.member.write("Uploads may be at most 35 MB.")
    page = admin.open("/review/pairs")
    assert "Possible conflict" in page.text(".pair")

    page = page.press(button, near="35 MB")

    assert statuses(team, older, newer) == [left, "ACTIVE"]
    assert "No doubtful pairs" in page.text()
    assert "Found 0 new pairs" in page.press("Consolidate now").text(NOTICE)


def test_a_cited_memory_is_promoted_from_the_candidates(team, admin):
    memory = team.agent.write("Handlers must be idempotent.")
    team.agent.mutate("memoriesCite", citations=[{"memory": memory["id"]}])

    admin.open("/review/candidates").press("Promote", enforcement="85")

    promoted = team.owner.get(memory)
    assert (promoted["memoryClass"], promoted["enforcement"]) == ("RULE", 85)


def test_the_pairs_and_the_candidates_say_when_there_are_more(team, admin, monkeypatch):
    memories = [team.member.write(f"Uploads may be at most {n}5 MB.") for n in (2, 3, 4)]
    team.agent.mutate("memoriesCite", citations=[{"memory": it["id"]} for it in memories])
    assert "there are more" not in admin.open("/review/candidates").text()
    monkeypatch.setattr("engram.console.pages.review.PAGE_SIZE", 1)
    monkeypatch.setattr("engram.console.pages.review.CANDIDATES", 2)

    assert "Settle them to see the next." in admin.open("/review/pairs").text()
    assert "the 2 most cited, and there are more" in admin.open("/review/candidates").text()
