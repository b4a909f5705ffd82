"""PDFs give their text by page, or say why they cannot."""

import pytest

from webseam.extract import ExtractError, extract_pdf

PICTURE = "q 99 0 0 99 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "
LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >>"


def words(*lines):
    return "BT /F 12 Tf 14 TL 50 700 Td " + " ".join(f"({line}) '" for line in lines) + " ET"


def pdf(*pages, trailer=""):
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] /MediaBox [0 0 595 842] >>",
        "<< /Title (Mill rules) >>",
    ]
    font = "/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    for content in pages:
        objects.append(f"<< /Type /Page /Parent 2 0 R {font} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(content)} >>\nstream\n{content}\nendstream")
    body, offsets = "%PDF-1.4\n", ""
    for number, source in enumerate(objects, 1):
        offsets += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{source}\nendobj\n"
    size = len(objects) + 1
    return (
        f"{body}xref\n0 {size}\n0000000000 65535 f \n{offsets}trailer\n"
        f"<< /Size {size} /Root 1 0 R /Info 3 0 R {trailer} >>\nstartxref\n{len(body)}\n%%EOF"
    ).encode()


def test_text_comes_under_its_page_number():
    first = words("Keep well away from the wheel when it", "turns.", "# 2 is the gate")
    document = extract_pdf(pdf(first, "", words("No dogs")))
    assert document.markdown == (
        "# Mill rules\n\n## Page 1\n\nKeep well away from the wheel when it\nturns.\n\n"
        "\\# 2 is the gate\n\n## Page 3\n\nNo dogs"
    )
    assert (document.title, document.page_count, document.problem) == ("Mill rules", 3, None)


@pytest.mark.parametrize(
    ("page", "problem"),
    [(PICTURE, "scanned-pdf"), (PICTURE + words("7"), "scanned-pdf"), (words("Paid"), None)],
)
def test_pictures_without_text_are_a_scan(page, problem):
    assert extract_pdf(pdf(page)).problem == problem


@pytest.mark.parametrize(
    ("data", "cause"),
    [(pdf(words("x"), trailer=LOCK), "encrypted"), (pdf("")[:90], "damaged"), (b"", "damaged")],
    ids=["locked", "cut short", "empty"],
)
def test_an_unreadable_file_names_the_cause(data, cause):
    with pytest.raises(ExtractError, match=cause):
        extract_pdf(data)
