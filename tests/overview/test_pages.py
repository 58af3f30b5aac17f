from tests.support.waiting import wait_until

NOTICE, ALERT = "main [role=status]", "main [role=alert]"


def send(page, action, *memories):
    sent = {"csrf": page.value("#selected [name=csrf]"), "do": action}
    sent["memory"] = [f"{memory['id']}:{memory['version']}" for memory in memories]
    return type(page)(page.console, page.console.http.post(page.response.url, data=sent))


def test_each_figure_opens_a_list_of_that_many(team, console):
    team.agent.write("Sell the tug.", propose=True)
    rule = team.owner.write("Deploys are allowed on Fridays.", memoryClass="RULE")
    team.owner.write("Deploys are not allowed on Fridays.")
    team.agent.mutate("memoriesCite", citations=[{"memory": rule["id"], "adherence": "DEVIATED"}])

    page = console.open("/")

    assert page.texts(".figure b") == ["1", "1", "1", "1", "0", "0", "2", "0"]
    for link in page.html.select("a.figure, .chart > p a"):
        behind = console.open(link["href"])
        assert len(behind.texts("article, .rows > li")) == int(link.b.text), link["href"]
    assert page.follow("1 write").texts(".excerpt") == ["Sell the tug."]


def test_confirming_and_archiving_in_bulk_skips_what_has_changed(team, console):
    texts = ["Tugs are slow.", "Gulls steal chips.", "Rope is in shed two.", "The gate is red."]
    tugs, gulls, rope, gate = (team.agent.write(text) for text in texts)
    page = console.open("/overview/never-used")
    assert page.html.select_one("[name=memory]")["value"] == f"{tugs['id']}:1"
    assert page.press("Archive them").text(ALERT) == "Select at least one memory first."
    team.agent.update(gate, content="The gate is blue.")

    assert send(page, "confirm", tugs, gulls).text(NOTICE) == "Confirmed 2 memories."
    partly = send(page, "archive", rope, gate).text(ALERT)

    assert partly.startswith("Archived 1 of 2. “The gate is blue.”")
    assert [(it["content"], it["memoryClass"]) for it in team.owner.list()] == [
        ("The gate is blue.", "OBSERVATION"),
        ("Gulls steal chips.", "FACT"),
        ("Tugs are slow.", "FACT"),
    ]


def test_a_question_is_answered_or_dismissed(team, console):
    plants, markup = "Who waters the plants?", "<img src=x onerror=alert(1)> {{ 7*7 }}?"
    assert console.open("/overview/questions").text(".empty h2") == "Questions are not kept"
    console.open("/settings/policy").press("Save the policy", keepUnansweredQuestions="on")
    for question in (plants, markup):
        team.agent.recall(question)
    wait_until(lambda: console.open("/").texts("#questions .excerpt") == [markup, plants])

    page = console.open("/overview/questions").press(
        "Save as a memory", near=plants, content="Ana does, on Mondays."
    )

    assert page.texts(".summary .text") == [markup]
    assert not page.html.select("[onerror]")
    hits = team.agent.query("recall", "hits { relevant memory { content } }", query=plants)["hits"]
    assert hits == [{"relevant": True, "memory": {"content": "Ana does, on Mondays."}}]
    sent = {"csrf": page.value("#selected [name=csrf]"), "do": "dismiss"}
    console.http.post(page.path, data=sent | {"question": page.value("[name=question]")})
    assert team.owner.query("unansweredQuestions", "id") == []


def test_links_and_forms_of_the_review_queues_earlier_address_still_work(team, console):
    proposal = team.agent.write("Sell the tug.", propose=True)

    page = console.open("/", proposal=proposal["id"])
    assert (page.path, page.text(".proposed > .text")) == ("/review", "Sell the tug.")
    sent = {"csrf": page.value(".account [name=csrf]"), "do": "approve"}
    console.http.post("/", data=sent | {"proposal": f"{proposal['id']}:1:"})

    assert team.owner.get(proposal)["status"] == "ACTIVE"
