"""Opens the ZIP archives that DOCX and XLSX files are, within bounds."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from engram.domain.errors import InvalidInput, LimitExceeded
from engram.formats.source import SourceFile

_MOST_PARTS = 10_000
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def unpacked(source: SourceFile, most_bytes: int) -> BytesIO:
    """Its XML parts as an uncompressed archive, so that a false size in a header does no harm."""
    source.require_small()
    if source.start().startswith(_COMPOUND_FILE):
        raise InvalidInput(
            "It needs a password, or is in an older Office format. "
            "Save a copy as DOCX or XLSX, without a password."
        )
    plain = BytesIO()
    with ZipFile(source.path) as archive, ZipFile(plain, "w") as copy:
        parts = {
            p.filename: p for p in archive.infolist() if p.filename.endswith((".xml", ".rels"))
        }
        if len(parts) > _MOST_PARTS or sum(p.file_size for p in parts.values()) > most_bytes:
            raise LimitExceeded(
                f"It unpacks to more than {most_bytes:,} bytes or {_MOST_PARTS:,} parts. Split it."
            )
        for name, part in parts.items():
            if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise InvalidInput("It is compressed in a way that Office doesn't use.")
            with archive.open(part) as stream:
                xml = stream.read(part.file_size)
            if b"<!ENTITY" in xml.replace(b"\0", b""):
                raise InvalidInput("It defines XML entities, which could unpack to any size.")
            copy.writestr(name, xml)
    return plain
