"""Small files of each format, made here so that the tests need no fixtures on disk."""

import hashlib
import io
import struct
import tarfile
import zipfile
from email.message import EmailMessage

OOXML = "http://schemas.openxmlformats.org"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def mail(body="The ferry is late.", attachments=(), **headers):
    """``attachments`` are pairs of a name and bytes."""
    message = EmailMessage()
    usual = {"From": "Ada Holt <ada@example.org>", "Subject": "Ferry", "Date": "Tue, 05 Mar 2024 10:00:00 +0100"}
    for name, value in (usual | headers).items():
        if value:
            message[name.replace("_", "-")] = value
    message.set_content(body)
    for name, data in attachments:
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message.as_bytes()


def mbox(*messages):
    return b"".join(b"From ada@example.org Tue Mar  5 09:00:00 2024\n" + message + b"\n" for message in messages)


def warc_record(url, body, status="200 OK", headers="Content-Type: text/html", kind="response"):
    block = f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n".encode() + body
    fields = f"WARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: 2020-05-01T08:00:00Z\r\n"
    return f"WARC/1.0\r\n{fields}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def _package(main, content_type, parts):
    types = f'<Override PartName="/{main}" ContentType="application/vnd.openxmlformats-officedocument.{content_type}"/>'
    listing = f'<Types xmlns="{OOXML}/package/2006/content-types">{types}</Types>'
    return zipped({"[Content_Types].xml": listing, "_rels/.rels": _related("officeDocument", main), **parts})


def _related(kind, target):
    relation = f'<Relationship Id="r1" Type="{OOXML}/officeDocument/2006/relationships/{kind}" Target="{target}"/>'
    return f'<Relationships xmlns="{OOXML}/package/2006/relationships">{relation}</Relationships>'


def docx(text, properties=""):
    body = f"<w:body><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:body>"
    parts = {
        "word/document.xml": f'<w:document xmlns:w="{OOXML}/wordprocessingml/2006/main">{body}</w:document>',
        "docProps/core.xml": f"<coreProperties>{properties}</coreProperties>",
    }
    return _package("word/document.xml", "wordprocessingml.document.main+xml", parts)


def xlsx(text):
    spaces = f'xmlns="{OOXML}/spreadsheetml/2006/main" xmlns:r="{OOXML}/officeDocument/2006/relationships"'
    row = f'<row r="1"><c r="A1" t="inlineStr"><is><t>{text}</t></is></c></row>'
    parts = {
        "xl/workbook.xml": f'<workbook {spaces}><sheets><sheet name="One" sheetId="1" r:id="r1"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": _related("worksheet", "worksheets/sheet1.xml"),
        "xl/worksheets/sheet1.xml": f"<worksheet {spaces}><sheetData>{row}</sheetData></worksheet>",
    }
    return _package("xl/workbook.xml", "spreadsheetml.sheet.main+xml", parts)


def pptx(text):
    spaces = (
        f'xmlns:p="{OOXML}/presentationml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main" '
        f'xmlns:r="{OOXML}/officeDocument/2006/relationships"'
    )
    shape = f"<p:sp><p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"
    slides = '<p:sldIdLst><p:sldId id="256" r:id="r1"/></p:sldIdLst>'
    parts = {
        "ppt/presentation.xml": f"<p:presentation {spaces}>{slides}</p:presentation>",
        "ppt/_rels/presentation.xml.rels": _related("slide", "slides/slide1.xml"),
        "ppt/slides/slide1.xml": f"<p:sld {spaces}><p:cSld><p:spTree>{shape}</p:spTree></p:cSld></p:sld>",
    }
    return _package("ppt/presentation.xml", "presentationml.presentation.main+xml", parts)


def odt(text):
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text"))
    body = f"<office:body><office:text><text:p>{text}</text:p></office:text></office:body>"
    content = f"<office:document-content {spaces}>{body}</office:document-content>"
    return zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content}, zipfile.ZIP_STORED)


def epub(text):
    container = '<rootfiles><rootfile full-path="book.opf" media-type="application/oebps-package+xml"/></rootfiles>'
    manifest = '<manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest>'
    spine = '<spine><itemref idref="a"/></spine>'
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": f"<container>{container}</container>",
        "book.opf": f'<package xmlns="http://www.idpf.org/2007/opf">{manifest}{spine}</package>',
        "a.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body><p>{text}</p></body></html>',
    }
    return zipped(parts, zipfile.ZIP_STORED)


def pdf(*lines, info="", trailer="", stream=None, filters=""):
    shown = " ".join(f"({line}) Tj T*" for line in lines)
    stream = stream or f"BT /F 10 Tf 12 TL 40 700 Td {shown} ET".encode("cp1252")
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources{font}>>".encode(),
        f"<<{filters}/Length {len(stream)}>>stream\n".encode() + stream + b"\nendstream",
        f"<<{info}>>".encode(),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + f"trailer<</Root 1 0 R/Info 5 0 R{trailer}>>\n%%EOF".encode()


def locked_pdf():
    key = hashlib.sha256(b"not the empty password").hexdigest()
    return pdf("Secret", trailer=f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{key}>/U<{key}>>>")


def compound_file(tree):
    """A compound file of nested dicts of streams. Each is padded to 4,096 bytes, which avoids the mini stream."""
    none, end, entries, sectors, chain = 0xFFFFFFFF, 0xFFFFFFFE, [], [], []

    def store(data):
        first, count = len(sectors), -(-len(data) // 512)
        sectors.extend(data[at * 512 : at * 512 + 512].ljust(512, b"\0") for at in range(count))
        chain.extend([*range(first + 1, first + count), end])
        return first

    def add(name, value, sibling):
        at, child, start, size = len(entries), none, end, 0
        entries.append(b"")
        if isinstance(value, dict):
            for pair in value.items():
                child = add(*pair, child)
        else:
            start, size = store(value.ljust(4096, b"\0")), max(4096, len(value))
        kind, written = 5 if at == 0 else 1 if isinstance(value, dict) else 2, name.encode("utf-16-le")
        entries[at] = struct.pack(
            "<64sHBBIII36xIQ", written, len(written) + 2, kind, 1, none, sibling, child, start, size
        )
        return at

    add("Root Entry", tree, none)
    directory = store(b"".join(entries))
    tables = range(len(sectors), len(sectors) + len(sectors) // 127 + 1)
    table = struct.pack(f"<{len(chain) + len(tables)}I", *chain, *[0xFFFFFFFD] * len(tables))
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        f"<16x5H10x8I{len(tables)}I", 0x3E, 3, 0xFFFE, 9, 6, len(tables), directory, 0, 4096, end, 0, end, 0, *tables
    )
    return header.ljust(512, b"\xff") + b"".join(sectors) + table.ljust(512 * len(tables), b"\xff")
