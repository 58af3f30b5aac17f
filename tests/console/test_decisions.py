"""A card says what its decision will do, and the page then says what happened."""

from datetime import UTC, datetime, timedelta

import pytest

ALERT, NOTICE = "[role=alert]", "main [role=status]"
TWO, THREE = (f"Every refund needs {count} approvers." for count in ("two", "three"))
STRICT = {"memoryClass": "FACT", "weight": "CRITICAL", "enforcement": 90}
LATER = (datetime.now(UTC) + timedelta(days=60)).isoformat()


@pytest.fixture
def fact(team):
    return team.owner.write(TWO, **STRICT)


def standing(team):
    return [(m["content"], m["memoryClass"], m["enforcement"]) for m in team.owner.list()]


@pytest.mark.parametrize(("button", "result"), [("Approve", "RULE"), ("Approve as FACT", "FACT")])
def test_a_replacements_card_shows_the_loss_and_offers_to_confirm(
    team, admin, fact, button, result
):
    team.agent.write(THREE, supersedes=fact["id"])

    page = admin.open("/review")
    assert page.texts(".loss") == ["The class drops from FACT to RULE."]
    page.press(button)

    assert standing(team) == [(THREE, result, 90)]


def test_a_card_gives_the_dates_and_the_scope(team, admin, fact):
    team.agent.write(THREE, supersedes=fact["id"], validFrom=LATER)
    team.agent.write("No approver.", supersedes=fact["id"], scope={"type": "USER", "name": "u-1"})

    narrow, later = admin.open("/review").texts(".proposed > .consequences")

    assert "stays, for the whole workspace" in narrow and "only to the user u-1" in narrow
    assert "The current memory holds until" in later and "It holds from" in later


def test_a_card_names_a_replacement_that_is_yet_to_begin(team, admin, fact):
    team.owner.approve(team.agent.write(THREE, supersedes=fact["id"], validFrom=LATER))
    team.agent.write("No approver.", supersedes=fact["id"])

    card = admin.open("/review").text(".proposed > .consequences")

    assert f"Another replacement of it still begins on {LATER[:10]}" in card


def test_long_texts_are_shown_whole_with_their_difference(team, admin):
    start = "Before a release, the checklist is read aloud and signed. " * 10
    for end in ("Friday", "Monday"):
        team.member.write(f"{start}Then we ship on {end}.")
    rule = team.owner.write("Short.", memoryClass="RULE")
    team.agent.update(rule, content="Another text altogether. " * 30 + "The end.")

    assert admin.open("/review/pairs").texts(".side mark") == ["Friday.", "Monday."]
    assert admin.open("/review").text(".proposed > .text").endswith("The end.")


def test_one_action_puts_a_held_observation_in_the_place_of_a_rule(team, admin):
    team.owner.write("Use npm to install packages.", memoryClass="RULE", enforcement=90)
    team.agent.write("We now use pnpm to install packages, not npm.")

    admin.open("/review").press("Approve in its place")

    assert standing(team) == [("We now use pnpm to install packages, not npm.", "RULE", 90)]


def test_a_disputed_rule_is_counted_marked_and_replaced_in_one_action(team, admin):
    team.owner.write("Use npm.", memoryClass="RULE", enforcement=90)
    team.member.write("We now use pnpm, not npm.")

    found = admin.open("/memories", q="Do we use npm?")
    assert found.text(".count") == "1"
    assert (
        found.text(".outdating") == "It still holds, but is disputed by: We now use pnpm, not npm."
    )
    pairs = admin.open("/review").follow("1 possible duplicate or conflict")
    assert "This one becomes a RULE with enforcement 90" in pairs.text(".pair")
    done = pairs.press("Replace the rule with this")

    assert standing(team) == [("We now use pnpm, not npm.", "RULE", 90)]
    assert done.texts(".count") == []


def test_the_second_admin_learns_who_decided_and_keeps_their_text(team, admin):
    proposal = team.agent.write(TWO, propose=True)
    page = admin.open("/review")
    team.owner.change("memoryReject", id=proposal["id"])

    late = page.press("Approve with these changes", content="My careful wording.")

    assert f"“{TWO}”: Owner has already rejected this proposal." in late.text(ALERT)
    assert late.text(".typed .text") == "My careful wording."


def test_a_stale_pair_does_not_override_keeping_both(team, admin, new_console):
    for text in (TWO, THREE):
        team.member.write(text)
    page = admin.open("/review/pairs")
    new_console(team.owner).open("/review/pairs").press("Keep both")

    late = page.press("This one is right")

    assert (late.text(ALERT), team.owner.count()) == ("Owner has already chosen to keep both.", 2)


def test_a_card_whose_target_was_replaced_offers_only_what_can_work(team, admin, fact):
    team.agent.write(THREE, supersedes=fact["id"])
    team.owner.write("Every refund needs four approvers.", supersedes=fact["id"])

    page = admin.open("/review")

    assert "As it stands" not in page.text() and "Approve" not in page.texts(".proposal button")
    assert "Owner has since replaced" in page.text(".proposed .banner")
    page.press("Approve in its place")
    assert standing(team) == [(THREE, "RULE", 90)]


@pytest.mark.parametrize("button", ["Withdraw the proposal", "Erase for good"])
def test_a_proposals_page_does_not_pass_for_the_memory(team, admin, fact, button):
    team.agent.change("memoryArchive", id=fact["id"])
    real = admin.open(f"/memories/{fact['id']}")

    copy = admin.open(real.html.select_one("#proposals .text")["href"])
    assert copy.texts(".statement .badge") == ["Proposed archiving"]
    done = copy.press(button)

    assert "It was about another memory, which stays as it is." in done.text(NOTICE)
    assert standing(team) == [(TWO, "FACT", 90)]


def test_an_admin_who_writes_an_observation_as_a_rule_gets_a_rule(team, admin):
    team.member.write(TWO)

    page = admin.open("/memories/new").press("Save", content=TWO, memoryClass="RULE")

    assert "It is now a RULE" in page.text(NOTICE)
    assert standing(team) == [(TWO, "RULE", 50)]


def test_editing_a_fact_keeps_it_one_or_says_that_it_is_not(team, admin, fact):
    path = f"/memories/{fact['id']}/edit"

    assert admin.open(path).press("Save", content=THREE).text(NOTICE) == "Saved."
    assert standing(team) == [(THREE, "FACT", 90)]
    demoted = admin.open(path).press("Save", content=TWO, confirm=None)

    assert "the FACT is now a CRITICAL RULE" in demoted.text(NOTICE)


def test_a_relations_ends_cant_be_edited_away(team, admin):
    ends = {"source": {"name": "Ana"}, "type": "works_at", "target": {"name": "Acme"}}
    relation = team.owner.change("relationAdd", input=ends)

    page = admin.open(f"/memories/{relation['id']}/edit").press("Save", entities="Ana, Globex")

    assert page.text(ALERT).startswith("Entities: Acme is one end of this relation")
    assert team.owner.get(relation)["version"] == 1


def test_an_expired_memory_is_not_shown_as_active(team, admin):
    memory = team.owner.write("The freeze is on.", validUntil="2001-01-01T00:00:00Z")

    for path in (f"/memories/{memory['id']}", "/memories"):
        assert admin.open(path).texts("main .badge")[0] == "Expired"


def test_restoring_a_superseded_memory_says_that_both_are_active(team, admin):
    old = team.owner.write(TWO)
    new = team.owner.write(THREE, supersedes=old["id"])

    page = admin.open(f"/memories/{old['id']}").press("Restore it")

    assert "agents now get both" in page.text(NOTICE)
    assert page.html.select_one(f"{NOTICE} a")["href"] == f"/memories/{new['id']}"


def test_undo_shows_the_whole_preview_and_what_stays(team, admin):
    doubted = team.owner.write(TWO)
    team.agent.change("memoryAddEvidence", id=doubted["id"], supports=False)
    team.agent.mutate("stateSet", input={"key": "mode", "value": "fast"})
    team.agent.write_many([{"content": f"{n}", "sensitive": True} for n in range(51)])

    first = admin.open("/undo").press("Preview", principal=team.agent.id)
    shown = first.texts(".rows .text") + first.follow("Next page").texts(".rows .text")
    done = first.press("Undo these writes")

    assert sorted(shown) == sorted([TWO, *map(str, range(51))])
    assert "Took back 1 report of evidence. What stays" in done.text(NOTICE)
    assert len(done.texts("#remaining li")) == 1 and "Nothing to undo" not in done.text()


def test_errors_are_in_the_pages_words(team, admin, new_console):
    refused = new_console(team.member).open("/review/pairs")
    invalid = admin.open("/memories/new").press("Save", content="Text.", enforcement="80")

    assert refused.text(ALERT) == "Only an admin or an owner can do this."
    assert "memoryClass" not in invalid.text(ALERT)
