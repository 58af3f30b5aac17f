"""What a user can choose. The command line loads this at every start, so it stays light."""

from enum import StrEnum


class Format(StrEnum):
    """A kind of file that Engram imports."""

    ENGRAM = "engram"
    KNL = "knl"
    KOOG = "koog"
    OPENFANG = "openfang"
    MEM0 = "mem0"
    MCP = "mcp"
    CSV = "csv"
    JSONL = "jsonl"
    MARKDOWN = "markdown"
    TEXT = "text"
    HTML = "html"
    PDF = "pdf"
    DOCX = "docx"
    XLSX = "xlsx"


class ExportFormat(StrEnum):
    """Only Engram's own format is lossless."""

    ENGRAM = "engram"
    KNL = "knl"
    MARKDOWN = "markdown"


class DateOrder(StrEnum):
    """How to read a date such as 01/02/2026."""

    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"
