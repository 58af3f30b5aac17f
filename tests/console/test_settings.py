"""Members, keys, policy and workspaces."""

ALERT, NOTICE = "[role=alert]", "main [role=status]"


def test_a_new_member_gets_a_key_that_is_shown_once(team, server, admin):
    keys = admin.open("/settings/members").press("Add member", name="Helper", kind="AGENT")

    issued = keys.press("Create key", onBehalfOf=team.admin.id, expiresAt="2999-01-01")

    helper = server.api(issued.text("#secret"))
    assert helper.write("By the helper.")["onBehalfOf"] == {"id": team.admin.id}
    assert helper.key not in admin.open("/settings/keys").response.text
    issued.press("Revoke the key", near="Helper")
    assert helper.post("{ viewer { role } }").json()["data"] is None


def test_roles_change_and_members_are_removed_but_not_by_a_lower_rank(team, admin):
    team.add("VIEWER", name="Guest")
    page = admin.open("/settings/members")
    assert "OWNER" not in [option["value"] for option in page.html.select("option")]
    assert page.texts(".rows li:first-child button") == []

    page = page.press("Save the role", near="Guest", role="MEMBER")
    assert page.texts(".rows .badge") == ["Owner", "You", "Admin", "Member"]
    assert page.press("Save the role", near="Guest", role="OWNER").status == 403

    assert "Guest" not in page.press("Remove the member", near="Guest").text()


def test_members_are_paged(team, admin):
    for number in range(49):
        team.owner.mutate("memberAdd", input={"name": f"Member {number}"})
    assert admin.open("/settings/members").follow("Next page").texts(".rows .who") == ["Member 48"]


def test_the_policy_is_saved_whole_or_not_at_all(team, admin):
    fields = "holdAgentWrites redactSecrets ruleHalfLifeDays entityMode disabledEntityTools"
    before = team.owner.query("policy", fields)
    typed = {"holdAgentWrites": "on", "redactSecrets": None, "disabledEntityTools": ["ADD_FACT"]}

    failed = admin.open("/settings/policy").press(
        "Save the policy", ruleHalfLifeDays="-1", entityMode="OFF", **typed
    )
    assert failed.text(ALERT).startswith("Half-life of a rule:")
    assert team.owner.query("policy", fields) == before
    failed.press("Save the policy", ruleHalfLifeDays="7.5").press("Save the policy")

    assert list(team.owner.query("policy", fields).values()) == [
        *(True, False, 7.5, "OFF", ["ADD_FACT"])
    ]


def test_equal_names_are_told_apart_and_nobody_locks_everyone_out(team, new_console):
    team.owner.mutate("memberAdd", input={"name": "Owner", "role": "OWNER"})
    owner = new_console(team.owner)

    members = owner.open("/settings/members")
    me, namesake = members.texts(".rows .summary > p")
    assert me == f"Owner (…{team.owner.id[-6:]}) You" and "You" not in namesake
    assert members.press("Remove the member", key=team.owner.id).status == 409
    assert "no owner who can get in" in members.press("Save the role", role="ADMIN").text(ALERT)

    refused = owner.open("/settings/keys").press("Revoke the key")
    assert "no owner who can get in" in refused.text(ALERT)


def test_sending_the_key_form_again_makes_no_second_key(team, admin):
    agent_id, page = team.agent.id, admin.open("/settings/keys")

    page.press("Create key", principal=agent_id, name="CI")
    reloaded = page.press("Create key", principal=agent_id, name="CI")

    assert "already been created" in reloaded.text(ALERT) and reloaded.texts("#secret") == []
    assert reloaded.texts(".rows .meta > bdi") == ["CI"]
    assert reloaded.press("Create key").texts(".rows .meta > bdi") == ["CI", "CI"]


def test_keys_come_newest_first_and_revoked_ones_only_when_asked_for(team, admin):
    for name in ("Gone", "Newest"):
        team.add("VIEWER", name=name)

    page = admin.open("/settings/keys").press("Revoke the key", near="Gone")

    assert page.texts(".rows .who") == ["Newest", "admin user", "Owner"]
    assert page.follow("Show revoked keys too").texts(".rows .who")[:2] == ["Newest", "Gone"]


def test_a_policy_page_that_was_opened_earlier_keeps_another_admins_changes(team, admin):
    fields = "holdAgentWrites disabledEntityTools fadedBelow ruleHalfLifeDays"
    page = admin.open("/settings/policy")
    team.set_policy(holdAgentWrites=True, disabledEntityTools=["ADD_FACT"], fadedBelow=12)

    clash = page.press("Save the policy", fadedBelow="15")
    assert "another admin has set this to 12" in clash.text(ALERT)
    saved = page.press("Save the policy", ruleHalfLifeDays="9")

    assert saved.text(NOTICE) == "Saved 1 change to the policy."
    assert list(team.owner.query("policy", fields).values()) == [True, ["ADD_FACT"], 12, 9]


def test_an_owner_creates_a_workspace_once(team, new_console):
    page = new_console(team.owner).open("/settings/workspaces")

    key = page.press("Create workspace", name="Research").text("#secret")

    assert new_console().sign_in(key).text(".workspace") == "Research"
    assert page.press("Create workspace", name="Research").status == 409
    assert new_console(team.admin).open("/settings/workspaces").status == 403
