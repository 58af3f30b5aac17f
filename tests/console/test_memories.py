import pytest

from tests.support.waiting import wait_until

ALERT, NOTICE, ROWS = "[role=alert]", "main [role=status]", ".rows .text"


def page_of(console, memory):
    return console.open(f"/memories/{memory['id']}")


def test_writing_a_memory_keeps_what_was_typed_when_it_fails(team, admin):
    typed = {"content": "\r\nTags use\r\nsemver.", "tags": "a, b,", "entities": "Releases, CI"}

    failed = admin.open("/memories/new").press("Save", weight="HIGH", enforcement="80", **typed)
    assert failed.status == 400
    assert failed.text(ALERT).startswith("Enforcement: an OBSERVATION has none")
    page = failed.press("Save", memoryClass="RULE")

    [memory] = team.owner.list()
    assert memory["content"] == "\nTags use\nsemver."
    assert (memory["weight"], memory["enforcement"], memory["tags"]) == ("HIGH", 80, ["a", "b"])
    assert page.texts(".statement .chip") == ["Releases", "CI"]
    assert "admin user · now" in page.text(".statement > .meta:first-child")


def test_an_edit_changes_only_the_fields_that_were_touched(team, admin):
    untouched = {"tags": ["a, b"], "validUntil": "2999-01-01T10:00:30+00:00"}
    fact = team.owner.write(
        "One\r\ntwo", memoryClass="FACT", title="Old", entities=[{"name": "A, Inc."}], **untouched
    )

    page_of(admin, fact).follow("Edit").press("Save", weight="HIGH")

    assert team.owner.get(fact) == fact | {"weight": "HIGH", "version": 2}


def test_an_edit_of_a_memory_that_changed_meanwhile_shows_both_texts(team, admin):
    memory = team.owner.write("First.", title="Title")
    form = page_of(admin, memory).follow("Edit")
    team.owner.update(memory, content="Theirs.")

    failed = form.press("Save", content="Mine.", title="")

    assert failed.status == 409
    assert (failed.text(".text"), failed.value("textarea")) == ("Title Theirs.", "Mine.")
    saved = failed.press("Save")
    assert (saved.text(".statement .text"), saved.texts(".statement h2")) == ("Mine.", [])


def test_saving_again_after_a_conflict_keeps_what_the_other_person_changed(team, admin):
    memory = team.owner.write("First.", tags=["old"])
    form = page_of(admin, memory).follow("Edit")
    team.owner.update(memory, weight="HIGH", tags=["theirs"])

    failed = form.press("Save", content="Mine.")
    assert (failed.status, failed.value("[name=tags]")) == (409, "theirs")
    failed.press("Save")

    saved = team.owner.get(memory)
    assert (saved["content"], saved["weight"], saved["tags"]) == ("Mine.", "HIGH", ["theirs"])


def test_adding_to_a_facts_lists_keeps_their_commas_its_title_and_its_class(team, admin):
    tags, acme = ["a, b", '"c" d'], {"name": "Acme, Inc."}
    fact = team.owner.write("Pays.", memoryClass="FACT", title="A\nB", tags=tags, entities=[acme])
    form = page_of(admin, fact).follow("Edit")

    longer = {name: form.value(f"[name={name}]") + ', "e, f"' for name in ("tags", "entities")}
    form.press("Save", **longer)

    saved = team.owner.get(fact)
    assert (saved["memoryClass"], saved["title"], saved["tags"]) == (
        "FACT",
        "A\nB",
        [*tags, "e, f"],
    )
    assert {entity["name"] for entity in saved["entities"]} == {"Acme, Inc.", "e, f"}


def test_an_unclosed_quote_in_a_list_is_explained(admin):
    failed = admin.open("/memories/new").press("Save", content="Text.", tags='"a, b')

    assert failed.text(ALERT).startswith("Tags: put quotes around a whole name")


def test_a_member_proposes_changes_to_someone_elses_memory(team, new_console):
    memory = team.owner.write("The owner's.")
    page = page_of(new_console(team.member), memory)

    edited = page.follow("Propose an edit").press("Propose the edit", content="Changed.")
    page.press("Propose archiving")

    assert "waits for an admin's review" in edited.text(NOTICE)
    waiting = team.owner.list(statuses=["PROPOSED"])
    assert [proposal["proposal"]["action"] for proposal in waiting] == ["ARCHIVE", "EDIT"]
    assert team.owner.get(memory) == memory


def test_the_ladder_and_the_life_of_a_memory(team, admin):
    memory = team.agent.write("Releases need a changelog.")
    team.agent.change("memoryAddEvidence", id=memory["id"], supports=True, note="It helped.")
    team.agent.mutate("memoriesCite", citations=[{"memory": memory["id"], "note": "Wrote one."}])
    page, seen = page_of(admin, memory), []

    for button in ("Promote", "Confirm", "Demote it", "Archive", "Restore"):
        page = page.press(button)
        seen.append(page.texts(".statement .badge"))

    active = [["Active", name] for name in ("Rule", "Fact", "Rule")]
    assert seen == [*active, ["Archived", "Rule"], ["Active", "Rule"]]
    for shown in ("Version 6", "Fact → Rule", "It helped.", "Wrote one."):
        assert shown in page.text()
    assert page.press("Erase for good").path == "/memories"
    assert page_of(admin, memory).status == 404


def test_the_plot_follows_decay_evidence_and_promotion(team, new_console, clock):
    team.set_policy(confidenceFloor=0, observationHalfLifeDays=10, ruleHalfLifeDays=10)
    memory = team.owner.write("Plotted.", confidence=64)
    clock.advance(days=10)
    team.owner.change("memoryAddEvidence", id=memory["id"], supports=True)
    clock.advance(days=10)
    team.owner.promote(memory, "RULE")

    page = page_of(new_console(team.viewer), memory)

    heights = {}
    for line in page.html.select(".plot polyline"):
        for x, y in (map(float, point.split(",")) for point in line["points"].split()):
            heights.setdefault(round(x, 1), set()).add(round(100 - y, 1))
    # The plot spans 20 days and a forecast of 30.
    assert [heights[x] for x in (0, 20, 40, 100)] == [{64}, {32, 49}, {24.5, 80}, {10}]


@pytest.fixture(scope="module")
def stocked(server):
    team = server.new_team()
    team.member.write("Invoices go out on Fridays.", kind="habit", entities=[{"name": "Billing"}])
    shop = {"type": "PRODUCT", "name": "shop"}
    team.owner.change(
        "memoryArchive", id=team.owner.write("Tagged.", tags=["a&b"], scope=shop)["id"]
    )
    team.owner.write("Never force-push.", memoryClass="RULE")
    team.owner.write("Backups run nightly.", weight="HIGH")
    team.owner.change("memoryArchive", id=team.owner.write("Gone.")["id"])
    return team


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        ({"kind": "Habit"}, ["Invoices"]),
        ({"class": "RULE"}, ["Never"]),
        ({"weight": "HIGH"}, ["Backups"]),
        ({"status": "ARCHIVED"}, ["Gone.", "Tagged."]),
        ({"status": "ARCHIVED", "tag": "a&b"}, ["Tagged."]),
        ({"status": "ARCHIVED", "scopeName": "shop"}, ["Tagged."]),
        ({"status": "ARCHIVED", "scopeType": "WORKSPACE"}, ["Gone."]),
        ({"entity": "billing"}, ["Invoices"]),
        ({"from": "2000-01-01", "to": "9999-12-31"}, ["Backups", "Never", "Invoices"]),
        ({"from": "2999-01-01"}, []),
        ({"to": "2000-01-01"}, []),
        ({"q": "When are bills sent?", "class": "OBSERVATION"}, ["Invoices", "Backups"]),
    ],
)
def test_filters_are_in_the_address_and_stay_in_the_form(stocked, new_console, filters, found):
    page = new_console(stocked.viewer).open("/memories").press("Search", **filters)

    assert [text.split()[0] for text in page.texts(ROWS)] == found
    for name, value in filters.items():
        assert page.response.url.params[name] == page.value(f"[name={name}]") == value


def test_the_author_filter_and_the_last_day_are_included(stocked, new_console):
    [memory] = stocked.owner.list(kinds=["habit"])
    filters = {"author": stocked.member.id, "to": memory["createdAt"][:10]}

    page = new_console(stocked.viewer).open("/memories").press("Search", **filters)

    assert page.texts(ROWS) == [memory["content"]]


@pytest.mark.parametrize(
    "filters", [{"from": "soon"}, {"class": "x"}, {"entity": "Nobody"}, {"after": "x"}, {"q": "\0"}]
)
def test_a_bad_filter_is_explained_on_the_page(stocked, new_console, filters):
    page = new_console(stocked.viewer).open("/memories", **filters)

    assert page.status in (400, 404)
    assert (page.text("h1"), len(page.texts(ALERT))) == ("Memories", 1)


def test_paging_keeps_the_filters(team, admin):
    team.owner.write("Another kind.")
    team.owner.write_many([{"content": f"Number {n}.", "kind": "number"} for n in range(26)])

    last = admin.open("/memories", kind="number").follow("Next page")

    assert last.texts(ROWS) == ["Number 0."]
    assert len(last.follow("First page").texts(ROWS)) == 25


def test_a_tag_is_a_link_and_every_author_is_offered(team, new_console):
    team.member.write("By someone who left.", tags=["a&b"])
    team.owner.mutate("memberRemove", id=team.member.id)
    team.owner.write_many([{"content": f"Number {n}."} for n in range(25)])

    first = new_console(team.viewer).open("/memories")

    assert first.texts("[name=author] option") == ["Anyone", "member user", "Owner"]
    assert first.follow("Next page").follow("#a&b").texts(ROWS) == ["By someone who left."]


def test_a_search_can_find_nothing_relevant(stocked, new_console):
    page = new_console(stocked.viewer).open("/memories", q="Which otter won the chess cup?")

    assert page.text(".empty h2") == "Nothing relevant"
    assert page.texts(ROWS) == page.texts(f"#weak {ROWS}")


def test_a_search_says_when_there_may_be_more(team, admin):
    team.owner.write("A lone number.")
    assert "best matches" not in admin.open("/memories", q="number").text()

    team.owner.write_many([{"content": f"Number {n}."} for n in range(25)])

    assert "the 25 best matches" in admin.open("/memories", q="number").text()


def test_an_entity_has_facts_a_timeline_and_a_picture_that_leads_on(team, admin):
    acme, ana = {"name": "Acme"}, {"name": "Ana"}
    team.owner.mutate("relationAdd", input={"source": ana, "type": "works_at", "target": acme})
    team.owner.write("Pays yearly.", entities=[acme, {"name": "Billing"}])
    event = {"entity": acme, "content": "Signed.", "occurredAt": "2020-05-01T12:00Z"}
    team.owner.mutate("eventAdd", input=event)

    listed = admin.open("/entities").press("Search", search="acm")
    [tile] = listed.html.select(".tiles a")
    page = admin.open(tile["href"])

    assert page.texts(ROWS) == ["Pays yearly."]
    assert page.texts(".timeline li") == ["2020-05-01 12:00 UTC Acme: Signed."]
    neighbours = [admin.open(link["href"]) for link in page.html.select(".neighbourhood a")]
    assert [neighbour.text("h1") for neighbour in neighbours] == ["Ana", "Billing"]
    assert len(page.follow("All its memories").texts(ROWS)) == 3


def test_a_recall_explains_its_scores_and_shows_an_agents_context(stocked, new_console):
    question = "When do invoices go out?"

    page = new_console(stocked.viewer).open("/recall").press("Recall", q=question)

    assert page.texts(ROWS) == stocked.agent.recall(question)
    shares = [float(share) for share in page.texts(".hit:first-child .share b")]
    assert sum(shares) == pytest.approx(float(page.texts(".score")[0]), abs=0.03)
    context = stocked.agent.query("context", "text", query=question)
    assert page.html.find(id="context").get_text() == context["text"]


def test_a_trial_is_for_its_user_says_what_is_left_out_and_counts_nothing(team, admin):
    for user in ("ann", "bob"):
        team.owner.write(f"{user} drinks tea.", scope={"type": "USER", "name": user})
    rule = team.owner.write("Never serve cold tea. " * 20, memoryClass="RULE", enforcement=90)

    page = admin.open("/recall", q="Who drinks tea?", user="ann", tokenBudget=40)
    admin.open("/memories", q="Who drinks tea?")

    assert {*page.texts(ROWS)} - {page.text(".hit:has(.rule) .text")} == {"ann drinks tea."}
    assert "User: ann" in page.text() and "1 rule doesn’t fit" in page.text()
    team.agent.recall("Never serve cold tea.", limit=1)
    wait_until(lambda: team.owner.get(rule, "accessCount")["accessCount"])
    counts = team.owner.query("memories", "nodes { accessCount }")["nodes"]
    assert [memory["accessCount"] for memory in counts] == [1, 0, 0]
