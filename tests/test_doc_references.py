"""The files, modules and headings that the manual names must exist."""

import pkgutil
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "engram"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]

# A path counts as the repository's if it begins with one of its folders, or names a source file.
FOLDERS = {"benchmarks", "cypher", "docs", "engram", "examples", "schema", "scripts", "tests"} | {
    init.parent.name for init in PACKAGE.glob("*/__init__.py")
}
PATH = re.compile(r"(?<![\w./~-])(?:[\w-]+/)+[\w.-]*|\b\w+\.(?:py|cypher)\b")
RUN_MODULE = re.compile(r"python -m ((?:benchmarks|scripts|tests)[\w.]+)")

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens(page):
    for block in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        yield from block.children or [block]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def exists(path):
    if "/" not in path:
        return any(file for folder in FOLDERS for file in (ROOT / folder).rglob(path))
    return (ROOT / path).exists() or (PACKAGE / path).exists()


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@every_page
def test_the_files_that_a_page_names_exist(page):
    code = "\n".join(it.content for it in tokens(page) if it.type in ("code_inline", "fence"))
    paths = [
        path
        for path in PATH.findall(code)
        if path.partition("/")[0] in FOLDERS or path.endswith((".py", ".cypher"))
    ]
    for module in (name.replace(".", "/") for name in RUN_MODULE.findall(code)):
        paths.append(f"{module}/__main__.py" if exists(module) else f"{module}.py")

    assert [path for path in paths if not exists(path)] == []


@every_page
def test_a_pages_links_lead_to_a_file_and_a_heading(page):
    links = [it.attrs.get("href") or it.attrs.get("src") for it in tokens(page)]
    local = [link for link in links if link and "://" not in link]

    assert [link for link in local if not leads_somewhere(page, link)] == []


def test_the_table_of_subjects_names_modules_that_exist():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    section = page.partition("## Subjects")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `(\w+)` \|.*\|(.*)\|(.*)\|$", section, re.MULTILINE)
    modules = [
        f"{layer}/{subject}.py" if name == subject else f"{layer}/{subject}/{name}.py"
        for subject, *cells in rows
        for layer, cell in zip(("domain", "service"), cells, strict=True)
        for name in re.findall(r"`(\w+)`", cell)
    ]

    assert {row[0] for row in rows} == {it.parent.name for it in PACKAGE.glob("service/*/*.py")}
    assert [module for module in modules if not exists(module)] == []


def test_the_manual_imports_only_from_the_public_paths():
    listed = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8").partition("## Public import")[2]
    public = set(re.findall(r"`(engram[\w.]*)`", listed))
    files = [*PAGES, *ROOT.glob("examples/*.py")]
    text = "\n".join(file.read_text(encoding="utf-8") for file in files)

    assert set(re.findall(r"^from (engram\S*) import", text, re.MULTILINE)) <= public
    for module in public:
        pkgutil.resolve_name(module)
