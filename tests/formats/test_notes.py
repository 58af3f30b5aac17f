import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


def test_markdown_gives_one_memory_per_bullet_paragraph_or_table_row(read, samples):
    items = read(samples / "team/AGENTS.md").items
    testing = "Harbour handbook > Testing"
    assert [(item.place.line, item.record.title, item.record.content) for item in items] == [
        (7, "Harbour handbook", "Tide tables come from the port authority's café feed."),
        (14, testing, "Run `make test` before a commit.\n- Use the recorded tides."),
        (16, testing, "1. Start the simulator:\n   ```sh\n   make sim\n   ```"),
        (24, testing, "Service: gauge; Port: 8041"),
    ]


@pytest.mark.parametrize(
    ("text", "contents"),
    [
        ("## Never\n### At sea\n- Swim.\n## Always\n- Row.", ["Never: At sea: Swim.", "Row."]),
        ("**Don't**\n\n- swim\n- smoke", ["**Don't**: swim", "**Don't**: smoke"]),
        ("Do:\n- row\nDon't:\n- swim", ["Do: row", "Don't: swim"]),
        ("- Do:\n- row\n- Don't:\n- swim", ["Do: row", "Don't: swim"]),
        ("Avoid the following.\n\n- swimming", ["Avoid the following. swimming"]),
        ("<never>\n- swim\n</never>\n- row", ["never: swim", "row"]),
        ("- Banned tools\n  - `dd`\n  - `rm`", ["Banned tools: `dd`", "Banned tools: `rm`"]),
        ("- Uploads vanish.\n  - Zip them.", ["Uploads vanish.\n- Zip them."]),
        ("- In port, do not:\n  - fish\n- Tag it.", ["In port, do not: fish", "Tag it."]),
        ("**Never:**\n<!-- ever -->\n- push\n* pull", ["**Never:** push", "**Never:** pull"]),
        ("Never:\n- at sea:\n  - swim\n- smoke", ["Never: at sea: swim", "Never: smoke"]),
        ("> Never:\n> - push", ["Never: push"]),
        ("> [!warning] Don't\n> Swim.", ["[!warning] Don't\nSwim."]),
        ("Never:\n- ```\n  rm\n  ```", ["Never:\n```\nrm\n```"]),
        ("Never:\n\n-\n\n# Go\n- format", ["Never:", "format"]),
        ("Swim.[^1]\n\n[^1]: Not at night.", ["Swim.[^1]\n[^1]: Not at night."]),
    ],
)
def test_a_notes_content_keeps_what_its_meaning_hangs_on(read_text, text, contents):
    assert read_text("AGENTS.md", text).contents == contents


def test_steps_stay_together_and_in_order_even_around_code(read_text):
    text = "## Refuel\n\n1. Moor.\n2. Run:\n\n```\npump\n```\n\n3. Pay."
    [steps] = read_text("AGENTS.md", text).texts
    assert re.findall(r"\w+", steps) == ["Refuel", "1", "Moor", "2", "Run", "pump", "3", "Pay"]


def test_each_note_names_its_document(read, tmp_path):
    (tmp_path / "crew").mkdir()
    for name in ("Ana", "Bo"):
        (tmp_path / f"crew/{name}.md").write_text("- Prefers email.")
    result = read(tmp_path)
    assert result.texts == ["crew > Ana: Prefers email.", "crew > Bo: Prefers email."]
    assert len({record.fingerprint for record in result.records}) == 2


def test_equal_notes_are_told_apart_by_the_path_of_their_headings(read_text):
    text = "# Go\n## Style\n- Format.\n# Rust\n## Style\n- Format.\n## Tests\n## Style\n- Format."
    go, rust, again = read_text("AGENTS.md", text).records
    assert (go.title, rust.title) == ("Go > Style", "Rust > Style")
    assert go.fingerprint != rust.fingerprint == again.fingerprint


def test_a_heading_is_never_a_memory_and_an_empty_one_is_reported(read_text):
    result = read_text("AGENTS.md", "# Fleet\n## Tugs\n## Ferries\nTwo run.")
    assert result.texts == ["Fleet > Ferries: Two run."]
    assert result.remarks == ["Left out, as a heading with nothing under it: Tugs"]


def test_front_matter_is_kept_and_a_withdrawn_note_says_so(read_text):
    fields = "title: Retries\nstatus: superseded\ndate: 2024-03-05\ntags: [queue, adr]\nby: NO"
    result = read_text("7.md", f"---\n{fields}\n---\n## Decision\nRetry twice.")
    [note] = result.records
    assert result.texts == ["7 > Retries: Decision (status: superseded): Retry twice."]
    assert (note.tags, f"{note.dated:%F}", note.metadata["by"]) == (
        ("queue", "adr"),
        "2024-03-05",
        "NO",
    )


@pytest.mark.parametrize(
    "top",
    [
        "---\ndate created: 2024-03-05\n---",
        "---\nlink: a/b\n---\n\n---\ncreated: 2024-03-05\n---",
        "---\nabout: Tides: a guide\ncreated: 2024-03-05\n---",
        "+++\ndate = 2024-03-05\n+++",
        "\ufeff---\r\ndate: 5 March 2024\r\n---\r",
    ],
)
def test_no_front_matter_ends_up_in_a_text(read_text, top):
    result = read_text("Tides.md", f"{top}\n\nRead the gauge.")
    assert result.texts == ["Tides: Read the gauge."]
    assert f"{result.records[0].dated:%F}" == "2024-03-05"


def test_a_note_with_only_fields_is_a_memory(read_text):
    result = read_text("Ropes.md", "---\nsupplier: Fjord Rope\nphone: 0123\n---\n")
    assert result.texts == ["Ropes: supplier: Fjord Rope; phone: 0123"]


def test_a_cursor_rule_says_for_which_files_it_holds(read_text):
    result = read_text("style.mdc", "---\nglobs: *.ts\nalwaysApply: false\n---\n- Use tabs.")
    assert result.texts == ["style (globs: *.ts): Use tabs."]
    result = read_text("style.mdc", "---\ndescription: For SQL\nglobs:\n---\n- Use tabs.")
    assert result.texts == ["style (description: For SQL): Use tabs."]


@pytest.mark.parametrize("name", ["CLAUDE.md", "AGENTS.md", ".cursorrules", "go.mdc"])
def test_the_directives_of_an_instruction_file_are_marked(read_text, name):
    text = "- NEVER push to main\n- The API is in `use run`.\n- Tests must pass.\n- Prefer tabs."
    assert [item.is_directive for item in read_text(name, text).items] == [True, False, True, True]
    assert not any(item.is_directive for item in read_text("minutes.md", text).items)


LINES = ["# {}", "### {}", "- {}", "  - {}.", "1. {}", "{}:", "**{}**", "> {}", "{}.", "    {}"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*LINES, "", "```", "| {} | x |", "|---|---|"]), max_size=12))
def test_no_word_is_lost_silently(read_text, shapes):
    text = "\n".join(shape.format(f"W{number}w") for number, shape in enumerate(shapes)) + "\n"
    result = read_text("AGENTS.md", text)
    shown = " ".join([*result.texts, *result.remarks])
    assert set(re.findall(r"W\d+w", shown)) == set(re.findall(r"W\d+w", text))
