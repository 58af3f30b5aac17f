"""Finds the files under a path, recognises their formats, and reads them."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path, PureWindowsPath

from engram.domain.errors import InvalidInput
from engram.domain.memories.origin import Place
from engram.formats import json_text, knl, koog, mcp_memory, mem0, openfang, tables
from engram.formats.choices import Format
from engram.formats.documents import directives, notes
from engram.formats.export import as_import, passphrase
from engram.formats.records import Item, Problem, kept_apart
from engram.formats.rows import field_of
from engram.formats.source import ReadOptions, SourceFile, guarded

_Reader = Callable[[SourceFile], Iterator[Item]]


def _loaded_on_use(module: str) -> _Reader:
    """These readers' libraries are slow to load."""
    return lambda source: import_module(f"{__package__}.{module}").read(source)


_READERS: dict[Format, _Reader] = {
    Format.ENGRAM: as_import.read,
    Format.KNL: knl.read,
    Format.KOOG: koog.read,
    Format.OPENFANG: openfang.read,
    Format.MEM0: mem0.read,
    Format.MCP: mcp_memory.read,
    Format.CSV: tables.read_csv,
    Format.JSONL: tables.read_json,
    Format.MARKDOWN: notes.read_markdown,
    Format.TEXT: _loaded_on_use("documents.plain_text"),
    Format.HTML: _loaded_on_use("documents.html"),
    Format.PDF: _loaded_on_use("documents.pdf"),
    Format.DOCX: _loaded_on_use("documents.docx"),
    Format.XLSX: _loaded_on_use("workbook"),
}
_MAGIC = {openfang.MAGIC: Format.OPENFANG, passphrase.MAGIC: Format.ENGRAM, b"%PDF-": Format.PDF}
_SUFFIXES = {
    ".knl": Format.KNL,
    **dict.fromkeys([".csv", ".tsv"], Format.CSV),
    **dict.fromkeys([".md", ".mdc", ".markdown"], Format.MARKDOWN),
    **dict.fromkeys([".html", ".htm", ".xhtml"], Format.HTML),
    ".pdf": Format.PDF,
    ".docx": Format.DOCX,
    **dict.fromkeys([".xlsx", ".xlsm"], Format.XLSX),
}
_TEXT_SUFFIXES = (".txt", ".text")
_SAVE_AS = {
    **dict.fromkeys([".doc", ".odt", ".rtf", ".pages"], "DOCX"),
    **dict.fromkeys([".xls", ".xlsb", ".ods", ".numbers"], "XLSX"),
    **dict.fromkeys([".ppt", ".pptx", ".odp"], "PDF"),
}
_KNL_START = re.compile(r"\s*<<<\s+KNL\[", re.IGNORECASE)
_JSON_START = re.compile(r"\s*(?P<list>\[\s*)?\{")
_LINE_WITH_OBJECT = re.compile(r"(?<=[\r\n])\{[^\r\n]*")
_NOTES_IN_AN_ERROR = 5
_NOT_RESTORED = (
    "Only what is active in the export is imported, without authors or history. "
    "Conversation turns, profiles and session contexts are left out. "
    "So are end users' key-value state and the properties of their entities. "
    "An owner can restore all of it into an empty workspace."
)


@dataclass(frozen=True)
class Survey:
    """What lies at a path."""

    files: list[tuple[SourceFile, Format]]
    notes: list[str]
    """What a user should know before trusting the counts."""
    source: str | None = None
    """What it is known by from one import to the next."""
    is_folder: bool = False
    left_out: list[str] = field(default_factory=list)

    def source_of(self, name: str) -> str | None:
        """Of one of its files."""
        if self.source is None or not self.is_folder:
            return self.source
        return f"{self.source.rstrip('/')}/{Place(file=name).file}"

    def leave_out(self, name: str, reason: str) -> None:
        self.left_out.append(name)
        self.notes.append(f"Left out: {name}. {reason}")

    @property
    def export(self) -> SourceFile | None:
        """The file, if it is one Engram export."""
        match self.files:
            case [(source, Format.ENGRAM)]:
                return source
        return None

    def items(self) -> Iterator[Item]:
        """Every record and problem. Nothing in a file makes this raise."""
        for source, format in self.files:
            try:
                yield from guarded(source.at(), _read(source, format))
            except (OSError, UnicodeError) as error:
                yield Problem(place=source.at(), message=f"It can't be read: {error}.")


def _read(source: SourceFile, format: Format) -> Iterator[Item]:
    items = _READERS[format](source)
    yield from items if format is Format.ENGRAM else kept_apart(items)


def survey(
    path: Path, options: ReadOptions, wanted: Format | None = None, name: str | None = None
) -> Survey:
    """`name` is what the source is known by, instead of its path."""
    known_as = Place(file=path.resolve().as_posix() if name is None else _as_source(name)).file
    if not path.is_dir():
        return replace(survey_file(SourceFile(path, path.name, options), wanted), source=known_as)
    found = Survey([], [], known_as, is_folder=True)
    with _explaining_os_errors():
        _survey_folder(found, path, path, options, wanted)
    if any(format is Format.KOOG for _, format in found.files):
        reason = "It may hold Koog's key, and is imported only if you name it."
        for source, _ in (texts := [file for file in found.files if file[1] is Format.TEXT]):
            found.leave_out(source.name, reason)
        found.files[:] = [file for file in found.files if file not in texts]
    if not found.files:
        reasons = found.notes[:_NOTES_IN_AN_ERROR]
        raise InvalidInput(" ".join([f"{path} holds no {wanted or 'importable'} files.", *reasons]))
    return found


def _as_source(name: str) -> str:
    """A path names what was imported from there. In any other name a slash is no folder."""
    if not name.strip():
        raise InvalidInput("source: must not be empty", field="source")
    if PureWindowsPath(name).root:
        return PureWindowsPath(name).as_posix()
    return name.strip().replace("/", "%2F")


def survey_file(source: SourceFile, wanted: Format | None = None) -> Survey:
    with _explaining_os_errors():
        if not source.path.is_file():
            raise InvalidInput(f"{source.name} is not a file. Save a pipe's output to one first.")
        if source.path.stat().st_size == 0:
            raise InvalidInput(f"{source.name} is empty.")
        format = wanted or _recognise(source)
    if format is None:
        raise InvalidInput(f"{source.name} is in no format that Engram recognises. {_help(source)}")
    return Survey([(source, format)], [_NOT_RESTORED] if format is Format.ENGRAM else [])


def _help(source: SourceFile) -> str:
    advice = source.options.advice
    if kind := _SAVE_AS.get(Path(source.name).suffix.lower()):
        return f"Save it as {kind}."
    if "\0" in source.head():
        return "Of the files that are not text, it reads PDF, DOCX and XLSX."
    if _JSON_START.match(source.head()):
        return f"If a field of its records holds their text, {advice.content_column}."
    return f"{advice.format}."


@contextmanager
def _explaining_os_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInput(f"It can't be read: {error}.") from None


def _survey_folder(
    found: Survey, root: Path, folder: Path, options: ReadOptions, wanted: Format | None
) -> None:
    for path in sorted(folder.iterdir()):
        source = SourceFile(path, path.relative_to(root).as_posix(), options)
        try:
            with _explaining_os_errors():
                is_instructions = path.is_file() and directives.instructs_agents(Path(path.name))
                if path.name.startswith((".", "~$")) and not is_instructions:
                    raise InvalidInput("It is hidden, and imported only if you name it.")
                if path.is_dir() and not path.is_symlink():
                    _survey_folder(found, root, path, options, wanted)
                else:
                    found.files.append((source, _format_in_folder(source, wanted)))
        except InvalidInput as error:
            found.leave_out(source.name, error.message)


def _format_in_folder(source: SourceFile, wanted: Format | None) -> Format:
    if not source.path.is_file():
        raise InvalidInput("It is not a file, and links to folders are not followed.")
    format = _recognise(source)
    if format is None:
        raise InvalidInput("It is in no format that Engram recognises.")
    if format is Format.ENGRAM:
        raise InvalidInput("An export is imported only if you name it.")
    if not source.start():
        raise InvalidInput("It is empty.")
    if wanted not in (None, format):
        raise InvalidInput(f"Its format is {format}.")
    return format


def _recognise(source: SourceFile) -> Format | None:
    start, suffix = source.start(), Path(source.name).suffix.lower()
    for magic, format in _MAGIC.items():
        if start.startswith(magic):
            return format
    if koog.locate(source.path):
        return Format.KOOG
    if by_suffix := _SUFFIXES.get(suffix):
        return by_suffix
    head = source.head()
    if by_text := Format.KNL if _KNL_START.match(head) else _json_format(head, source.options):
        return by_text
    if suffix in _TEXT_SUFFIXES or directives.instructs_agents(Path(Path(source.name).name)):
        return Format.TEXT
    return None


def _json_format(head: str, options: ReadOptions) -> Format | None:
    """The first record decides or, if that is a bad one, the next line that tells."""
    start = _JSON_START.match(head)
    for record in [head if start else "", *_LINE_WITH_OBJECT.findall(head)]:
        keys, listed = ({key.casefold() for key in found} for found in json_text.first_keys(record))
        if any(field_of(key, options) == "content" for key in keys):
            return Format.JSONL
        if keys == {"record", "data"}:
            return Format.ENGRAM
        if (keys | listed) & {"entitytype", "relationtype"}:
            return Format.MCP
        is_wrapper = any(field_of(key, options) == "content" for key in listed)
        if is_wrapper and "memory" not in listed - {options.content_column}:
            return Format.JSONL
        # mem0's relations may fill the head before its results begin.
        is_page = "results" in keys or keys == {"relations"}
        if ("memory" in keys) if start and start["list"] else is_page:
            return Format.MEM0
    return None
