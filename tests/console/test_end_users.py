import json

USER = "../zoë & co"


def test_an_admin_finds_a_user_downloads_their_data_and_erases_it(team, admin):
    user = team.agent.user(USER)
    user.write("Lives at Lindenweg 4.")
    user.mutate("stateSet", input={"key": "cart", "value": ["teapot"]})
    team.agent.user("bob").write("Likes tea.")

    [link] = admin.open("/users", search="ZOË").html.select(".tiles a")
    page = admin.open(link["href"])
    document = json.loads(page.press("Download as JSON").response.content)
    after = page.press("Erase for good")

    assert "Lindenweg" in page.text()
    assert "teapot" in page.text()
    assert [memory["content"] for memory in document["memories"]] == ["Lives at Lindenweg 4."]
    assert after.texts(".tiles strong") == ["bob"]


def test_a_key_is_bound_in_the_console_and_cannot_sign_in(team, admin, new_console):
    fields = {"principal": team.member.id, "user": "anna", "dataRights": "true"}

    page = admin.open("/settings/keys").press("Create key", **fields)
    bound = team.key_of(team.member, user="anna")

    assert "Bound to anna" in page.text()
    assert "Data rights" in page.texts(".badge")
    assert "an end user's key" in new_console().sign_in(bound.key).text("body")
