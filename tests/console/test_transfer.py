from engram.service.portability import restoring


def test_a_passphrase_is_refused_for_a_format_that_no_command_would_open(admin):
    page = admin.open("/transfer").press("Download", format="markdown", passphrase="low tide")
    assert page.status == 400
    assert "Only the engram format takes a passphrase" in page.text("[role=alert]")


def test_koogs_folder_is_left_to_the_command(admin):
    page = admin.open("/transfer")
    assert "Koog" not in page.texts("option")
    assert "such as Koog’s, use the command" in page.text()


def test_a_trial_shows_the_texts_and_offers_rules(team, admin):
    file = {"file": ("CLAUDE.md", b"# Git\n- NEVER push to <main>\n- The CI is slow.")}
    tried = admin.open("/transfer").press("Try it without importing", files=file)
    assert tried.texts(".rows .text") == ["Git: NEVER push to <main>", "Git: The CI is slow."]
    assert "Notes that read as instructions: 1." in tried.text()

    tried.press("Import", files=file, rules="on", tags="git, ci")

    [rule] = team.owner.list(statuses=["PROPOSED"])
    assert (rule["memoryClass"], rule["tags"]) == ("RULE", ["git", "ci"])
    assert "CLAUDE.md, line 2" in admin.open(f"/memories/{rule['id']}").text()


def test_the_advice_names_the_forms_own_choices(team, admin):
    file = {"file": ("a.csv", "Note;Who\nTea;Bo\nCafé for 3 €;Ana".encode("cp1252"))}
    page = admin.open("/transfer").press("Import", files=file)
    assert ("under “Text encoding”" in page.text(), team.owner.count()) == (True, 0)
    page = page.press("Import", files=file, encoding="cp1252")
    assert "under “Column with the text”: Note, Who" in page.text()

    page.press("Import", files=file, contentColumn="Note")

    assert {memory["content"] for memory in team.owner.list()} == {"Tea", "Café for 3 €"}


def test_an_owner_abandons_a_restore_that_was_cut_off(team, other_team, new_console, monkeypatch):
    owner = new_console(team.owner)
    other_team.owner.write("The tug is late.", supersedes=other_team.owner.write("On time.")["id"])
    export = team.owner.http.get("/api/export", headers=other_team.owner.headers).content
    monkeypatch.setattr(restoring, "_BATCH", 2)
    monkeypatch.setattr(restoring.portability, "insert_links", None)
    owner.open("/transfer").press("Import", files={"file": ("export.jsonl", export)})

    page = owner.open("/transfer")
    assert "A restore is unfinished, at record" in page.text()
    assert "unfinished" not in page.press("Erase and abandon").text()
    team.owner.write("Open again.")
    assert team.owner.count() == 1
