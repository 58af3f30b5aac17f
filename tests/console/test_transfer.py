def test_a_passphrase_is_refused_for_a_format_that_no_command_would_open(admin):
    page = admin.open("/transfer").press("Download", format="markdown", passphrase="low tide")
    assert page.status == 400
    assert "Only the engram format takes a passphrase" in page.text("[role=alert]")


def test_koogs_folder_is_left_to_the_command(admin):
    page = admin.open("/transfer")
    assert "Koog" not in page.texts("option")
    assert "such as Koog’s, use the command" in page.text()
