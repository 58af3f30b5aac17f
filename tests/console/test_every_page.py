"""What must hold on all pages, checked by following every link."""

import pytest

MARKUP = '"><img src=x onerror=alert(1)><b>{{ 7*7 }}'
READING = ["Memories", "Entities", "Try a recall"]


def crawl(console, *paths):
    pages, waiting = {}, list(paths)
    while waiting:
        if (path := waiting.pop()) not in pages:
            pages[path] = console.open(path)
            waiting += [link["href"] for link in pages[path].html.select("a[href^='/']")]
    return pages


@pytest.fixture(scope="module")
def marked_up(server):
    """Markup in every place that takes a user's text."""
    team = server.new_team(MARKUP)
    agent = team.add("MEMBER", "AGENT", name=MARKUP, on_behalf_of=team.add("MEMBER", name=MARKUP))
    fields = {"title": MARKUP, "kind": MARKUP, "tags": [MARKUP], "metadata": {MARKUP: MARKUP}}
    entity = {"name": MARKUP, "type": MARKUP}
    team.owner.mutate("entityCreate", input=entity | {"properties": {MARKUP: MARKUP}})
    relation = {"source": entity, "type": MARKUP, "target": {"name": f"</text>{MARKUP}"}}
    agent.mutate("relationAdd", input=relation)
    memory = agent.write(f"</textarea>{MARKUP} 1", entities=[entity], **fields)
    agent.write(f"</textarea>{MARKUP} 2", entities=[entity], **fields)
    agent.mutate("memoriesCite", citations=[{"memory": memory["id"], "note": MARKUP}])
    agent.update(team.owner.promote(memory, "RULE", reason=MARKUP), content=f"{MARKUP} 3")
    team.owner.change("memoryReject", id=agent.write(MARKUP, propose=True)["id"], reason=MARKUP)
    user = agent.user(MARKUP)
    user.write(f"{MARKUP} 4", entities=[{"name": f"{MARKUP} 5"}])
    user.mutate("stateSet", input={"key": MARKUP, "value": MARKUP})
    team.key_of(agent, user=MARKUP)
    team.author_id = agent.id
    return team


@pytest.mark.parametrize("role", ["owner", "member", "viewer"])
def test_every_link_that_a_role_sees_works_and_markup_stays_text(marked_up, new_console, role):
    starts = ["/", f"/recall?q={MARKUP}", f"/memories?q={MARKUP}", "/memories?status=REJECTED"]
    if role == "owner":
        starts.append(f"/undo?principal={marked_up.author_id}&since=2000-01-01")

    pages = crawl(new_console(getattr(marked_up, role)), *starts)

    assert len(pages) > 10
    for path, page in pages.items():
        assert page.status == 200, path
        if not page.path.endswith(".csv"):
            assert page.text(".workspace") == MARKUP
            assert not page.html.select("[onerror], [style], script:not([src])"), path


@pytest.mark.parametrize(
    ("role", "sections", "buttons"),
    [
        ("viewer", READING, []),
        ("member", [*READING, "Import and export"], ["Propose an edit", "Propose archiving"]),
        (
            "admin",
            [
                *("Overview", "Review", "Memories", "Entities", "End users", "Try a recall"),
                *("Audit", "Undo an agent", "Import and export", "Settings"),
            ],
            ["Promote to RULE", "Confirm as FACT", "Edit", "Archive", "Erase"],
        ),
    ],
)
def test_each_role_sees_only_its_actions(team, new_console, role, sections, buttons):
    memory = team.owner.write("The owner's.")

    page = new_console(getattr(team, role)).open(f"/memories/{memory['id']}")

    assert page.texts(".sidebar nav a") == sections
    assert page.texts(".actions :is(.button, .actions > form > button)") == buttons


def test_a_member_is_kept_from_an_admins_pages_and_actions(team, new_console):
    proposal, member = team.agent.write("Waiting.", propose=True), new_console(team.member)
    closed = ["/review/pairs", "/review/candidates", "/audit", "/audit.csv", "/undo"]
    closed += ["/review", "/overview/fading", "/overview/written", "/overview/questions"]
    closed += ["/settings/members", "/settings/keys", "/settings/policy", "/users", "/user?id=u"]
    csrf = member.open("/").value(".account [name=csrf]")

    assert {member.open(path).status for path in closed} == {403}
    approval = {"csrf": csrf, "do": "approve", "proposal": f"{proposal['id']}:1:"}
    assert member.http.post("/", data=approval).status_code == 403
    assert member.http.post("/transfer", data={"csrf": csrf, "do": "export"}).status_code == 403

    assert team.owner.get(proposal)["status"] == "PROPOSED"
    denials = team.owner.audit(outcome="DENIED", actor=team.member.id)
    assert [denial["action"] for denial in denials] == ["workspace.export", "memory.approve"]


def test_another_workspaces_pages_are_not_found(other_team, admin):
    memory = other_team.owner.write("Theirs.", entities=[{"name": "Billing"}])
    paths = [f"/memories/{memory['id']}", f"/entities/{memory['entities'][0]['id']}"]
    assert [admin.open(path).status for path in paths] == [404, 404]


def test_every_page_of_an_empty_workspace_works(admin):
    pages = crawl(admin, "/")

    assert {page.status for page in pages.values()} == {200}
    for path in ("/", "/review", "/memories", "/entities", "/review/pairs", "/review/candidates"):
        assert pages[path].html.select(".empty a"), path
