import re

from tests.support import cli
from tests.support.process import ServeProcess


def test_the_demo_is_a_sound_workspace_of_its_own_that_says_it_is_made_up(demo):
    owner = demo.api(demo.credentials.demo_key)

    assert "made-up" in owner.viewer["workspace"]["name"]
    assert {memory["memoryClass"] for memory in owner.list()} == {"OBSERVATION", "RULE", "FACT"}
    assert owner.count(statuses=["PROPOSED"]) == 4
    assert owner.query("promotionCandidates", "id")
    assert owner.verify()["intact"]
    assert demo.api(demo.credentials.owner_key).count() == 0


def test_the_demo_fills_the_overview(demo, new_console):
    console = new_console(demo.api(demo.credentials.demo_key), demo.url)

    page = console.open("/")

    assert len(page.texts(".figure b")) == 8
    assert "0" not in page.texts(".figure b, .chart b")
    assert len(page.texts("#questions .excerpt")) == 3


def test_the_command_renews_the_link_for_either_workspace(demo, new_console):
    def workspace(*flags):
        link = cli.run("console", "--data-dir", demo.settings.server.data_dir, *flags).out.strip()
        return new_console(url=demo.url).open(link).text(".workspace")

    assert (workspace(), workspace("--demo")) == ("Default", "Demo (made-up data)")


def test_the_command_says_when_there_is_no_demo(server):
    outcome = cli.run("console", "--demo", "--data-dir", server.settings.server.data_dir)
    assert (outcome.code, "engram serve --demo" in outcome.err) == (1, True)


def test_serve_prints_a_link_to_the_demo_that_the_folder_already_has(
    demo, database_settings, tmp_path, new_console
):
    demo.credentials.write(tmp_path / "data")
    neo4j = {
        "NEO4J_URI": database_settings.uri,
        "NEO4J_PASSWORD": database_settings.password.get_secret_value(),
    }

    with ServeProcess(tmp_path / "data", "--demo", **neo4j) as process:
        assert process.owner.count() == 0  # It answers, so it has printed all.
        [link] = re.findall(r"Console +(\S+)", process.output)
        page = new_console(url=process.credentials.url).open(link)

    assert page.texts(".figure")[0].startswith("4 Proposals")
    assert process.credentials.demo_key == demo.credentials.demo_key
    assert process.output.count(link.partition("=")[2]) == 1
