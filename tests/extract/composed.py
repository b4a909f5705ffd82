"""Small PDF, Office and EPUB files, written out here so that each holds one trap."""

import io
import zipfile

OOXML = "http://schemas.openxmlformats.org"
RELATION = f"{OOXML}/officeDocument/2006/relationships"
FONTS = {"F": "Helvetica", "B": "Helvetica-Bold", "C": "Courier"}


def lines(*texts, x=50, y=700, size=11, font="F"):
    """What draws these lines on a PDF page."""
    shown = " ".join(f"({text}) Tj T*" for text in texts)
    return f"BT /{font} {size} Tf {size + 3} TL {x} {y} Td {shown} ET "


def pdf(*pages, trailer="", page_keys="", catalog=""):
    """A page is what draws it, or None for one that is broken. Page N is object 2N + 2."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] /MediaBox [0 0 595 842] >>",
        "<< /Title (Mill rules) >>",
    ]
    fonts = (f"/{key} << /Type /Font /Subtype /Type1 /BaseFont /{FONTS[key]} >>" for key in FONTS)
    keys = f"/Type /Page /Parent 2 0 R /Resources << /Font << {' '.join(fonts)} >> >> {page_keys}"
    for content in pages:
        objects.append(
            "null" if content is None else f"<< {keys} /Contents {len(objects) + 2} 0 R >>"
        )
        objects.append(f"<< /Length {len(content or '')} >>\nstream\n{content or ''}\nendstream")
    body, offsets = "%PDF-1.4\n", ""
    for number, source in enumerate(objects, 1):
        offsets += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{source}\nendobj\n"
    size = len(objects) + 1
    return (
        f"{body}xref\n0 {size}\n0000000000 65535 f \n{offsets}trailer\n"
        f"<< /Size {size} /Root 1 0 R /Info 3 0 R {trailer} >>\nstartxref\n{len(body)}\n%%EOF"
    ).encode()


def archive(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return data.getvalue()


def relations(*targets):
    """From (kind, target) pairs, whose ids are r0, r1 and so on."""
    entries = "".join(
        f'<Relationship Id="r{number}" Type="{RELATION}/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if kind == "hyperlink" else "/>")
        for number, (kind, target) in enumerate(targets)
    )
    return f'<Relationships xmlns="{OOXML}/package/2006/relationships">{entries}</Relationships>'


def package(main, members):
    return {
        "[Content_Types].xml": f'<Types xmlns="{OOXML}/package/2006/content-types"/>',
        "_rels/.rels": relations(("officeDocument", main)),
    } | members


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(runs)}</w:p>"


def docx(body, **more):
    """`more` has further parts by name, such as `header1`."""
    spaces = (
        f'xmlns:w="{OOXML}/wordprocessingml/2006/main" xmlns:r="{RELATION}" '
        f'xmlns:m="{OOXML}/officeDocument/2006/math"'
    )
    styles = (
        '<w:style w:type="paragraph" w:styleId="H2"><w:name w:val="heading 2"/></w:style>'
        '<w:style w:type="character" w:styleId="Unseen"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:type="paragraph" w:styleId="Gone"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:type="paragraph" w:styleId="GoneToo"><w:basedOn w:val="Gone"/></w:style>'
    )
    numbering = "".join(
        f'<w:abstractNum w:abstractNumId="{number}"><w:lvl w:ilvl="0"><w:start w:val="4"/>'
        f'<w:numFmt w:val="{form}"/><w:lvlText w:val="%1."/></w:lvl><w:lvl w:ilvl="1">'
        '<w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1.%2."/></w:lvl>'
        "</w:abstractNum>"
        f'<w:num w:numId="{number}"><w:abstractNumId w:val="{number}"/></w:num>'
        for number, form in enumerate(("decimal", "lowerRoman", "upperLetter"), 1)
    )
    note = f'<w:footnote w:id="2">{paragraph(run("At noon."))}</w:footnote>'
    parts = {
        "styles": styles,
        "numbering": numbering,
        "footnotes": note if "footnote" in body else "",
        **more,
    }
    members = {f"word/{tag}.xml": f"<w:{tag} {spaces}>{parts[tag]}</w:{tag}>" for tag in parts}
    members["word/document.xml"] = f"<w:document {spaces}><w:body>{body}</w:body></w:document>"
    members["word/_rels/document.xml.rels"] = relations(
        ("hyperlink", "https://e.org/"),
        ("hyperlink", "javascript:go()"),
        *((tag, f"{tag}.xml") for tag in parts),
    )
    return archive(package("word/document.xml", members))


NUMBER_FORMATS = ("General", "0.0%", "&quot;$&quot;#,##0.00", "00000", "m/d/yy", ";;;")


def xlsx(sheets, *, strings=(), hidden=(), properties="", separator="/"):
    """Each sheet is its name and its XML. A cell's style is its place in NUMBER_FORMATS."""
    spaces = f'xmlns="{OOXML}/spreadsheetml/2006/main" xmlns:r="{RELATION}"'
    entries = "".join(
        f'<sheet name="{name}" r:id="r{n}" state="{"hidden" if name in hidden else "visible"}"/>'
        for n, name in enumerate(sheets)
    )
    numbered = list(enumerate(NUMBER_FORMATS, 164))
    formats = "".join(f'<numFmt numFmtId="{n}" formatCode="{code}"/>' for n, code in numbered)
    styles = "".join(f'<xf numFmtId="{n}"/>' for n, _ in numbered)
    members = {
        "xl/workbook.xml": f"<workbook {spaces}>{properties}<sheets>{entries}</sheets></workbook>",
        "xl/styles.xml": f"<styleSheet {spaces}><numFmts>{formats}</numFmts>"
        f"<cellXfs>{styles}</cellXfs></styleSheet>",
        "xl/strings.xml": f"<sst {spaces}>{''.join(f'<si>{each}</si>' for each in strings)}</sst>",
        "xl/_rels/workbook.xml.rels": relations(
            *(("worksheet", f"{name}.xml") for name in sheets),
            ("styles", "/xl/styles.xml"),
            ("sharedStrings", "strings.xml"),
        ),
    }
    for name, xml in sheets.items():
        members[f"xl/{name}.xml"] = f"<worksheet {spaces}>{xml}</worksheet>"
        members[f"xl/_rels/{name}.xml.rels"] = relations(("hyperlink", "https://e.org/"))
    members = package("xl/workbook.xml", members)
    return archive({name.replace("/", separator): xml for name, xml in members.items()})


def shape(text, *, role=None, y=0, run_keys=""):
    placeholder = f'<p:ph type="{role}"/>' if role else ""
    return (
        f"<p:sp><p:nvSpPr><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr>"
        f'<p:spPr><a:xfrm><a:off x="0" y="{y}"/></a:xfrm></p:spPr>'
        f"<p:txBody><a:p><a:r><a:rPr {run_keys}/><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"
    )


def pptx(*slides, hidden=(), notes=""):
    """The slides' files are named in reverse, and `notes` belong to the first slide."""
    spaces = (
        f'xmlns:p="{OOXML}/presentationml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main" '
        f'xmlns:r="{RELATION}"'
    )
    names = [f"slide{len(slides) - index}.xml" for index in range(len(slides))]
    entries = "".join(f'<p:sldId id="{256 + n}" r:id="r{n}"/>' for n in range(len(slides)))
    tree = "<p:cSld><p:spTree>{}</p:spTree></p:cSld>".format
    members = {
        "ppt/presentation.xml": f"<p:presentation {spaces}><p:sldIdLst>{entries}</p:sldIdLst>"
        "</p:presentation>",
        "ppt/_rels/presentation.xml.rels": relations(*(("slide", name) for name in names)),
        "ppt/notes.xml": f"<p:notes {spaces}>{tree(shape(notes, role='body'))}</p:notes>",
        f"ppt/_rels/{names[0]}.rels": relations(("notesSlide", "notes.xml")),
    }
    for number, (name, shapes) in enumerate(zip(names, slides, strict=True), 1):
        shown = int(number not in hidden)
        members[f"ppt/{name}"] = f'<p:sld {spaces} show="{shown}">{tree(shapes)}</p:sld>'
    return archive(package("ppt/presentation.xml", members))


def epub(chapters):
    """Each chapter is a file's name and its HTML. The files are stored in reverse."""
    items = "".join(
        f'<item id="c{n}" href="{name.replace(" ", "%20")}" media-type="application/xhtml+xml"/>'
        for n, name in enumerate(chapters)
    )
    spine = "".join(f'<itemref idref="c{n}"/>' for n in range(len(chapters)))
    members = {
        name: f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{html}</body></html>'
        for name, html in reversed(chapters.items())
    }
    members["mimetype"] = "application/epub+zip"
    members["META-INF/container.xml"] = (
        '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
        '<rootfile full-path="book.opf"/></rootfiles></container>'
    )
    members["book.opf"] = (
        f'<package xmlns="http://www.idpf.org/2007/opf"><manifest>{items}</manifest>'
        f"<spine>{spine}</spine></package>"
    )
    return archive(members)
