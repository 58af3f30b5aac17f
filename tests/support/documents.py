"""Builds small PDF, DOCX and XLSX files."""

import zlib
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook

_WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
_STYLES = ("Heading 1", "Heading 2", "List Bullet", "List Bullet 2", "List Number")
_PICTURE = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def pdf(*pages, padding=0):
    """A page is a list of lines, or None for a scan. A line that begins with # is set large."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for lines in pages:
        drawn = _PICTURE if lines is None else "\n".join(map(_drawn, lines, range(700, 0, -14)))
        objects.append(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] "
            f"/Resources << /Font << /F 3 0 R >> >> /Contents {len(objects) + 2} 0 R >>"
        )
        packed = zlib.compress(drawn.encode() + b" " * padding).hex()
        filters = "/Filter [/ASCIIHexDecode /FlateDecode]"
        objects.append(f"<< /Length {len(packed)} {filters} >>\nstream\n{packed}\nendstream")
    text, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(text)}\n%%EOF"
    return (text + table + trailer).encode()


def _drawn(line, height):
    size = 16 if line.startswith("#") else 11
    return f"BT /F {size} Tf 72 {height} Td ({line.lstrip('# ')}) Tj ET"


def docx(*paragraphs, **parts):
    """A paragraph is a text, or a style's name and a text."""
    body = "".join(_paragraph(*((None, p) if isinstance(p, str) else p)) for p in paragraphs)
    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="{name}"><w:name w:val="{name}"/></w:style>'
        for name in _STYLES
    )
    parts |= {
        "document": f"<w:document {_WORD}><w:body>{body}</w:body></w:document>",
        "styles": f"<w:styles {_WORD}>{styles}</w:styles>",
    }
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, xml in parts.items():
            archive.writestr(f"word/{name}.xml", xml)
    return file.getvalue()


def _paragraph(style, text):
    properties = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' if style else ""
    return f"<w:p>{properties}<w:r><w:t>{text}</w:t></w:r></w:p>"


def xlsx(**sheets):
    book, file = Workbook(), BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()
