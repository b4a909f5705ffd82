"""A skimmed page gives its links, signs and bare text."""

from webseam.extract._formats.skim import skim

URL = "https://weir.example/"


def test_links_signs_and_text_are_given():
    html = '<style>p{}</style><p>See <a href="/a">one</a>, <a href="/b" rel="ugc,NoFollow">two</a>.'
    document = skim(html, "text/html", URL)
    assert document.markdown == "See one, two."
    assert document.links == (f"{URL}a", f"{URL}b")
    assert document.signs.nofollow == (f"{URL}b",)


def test_links_of_a_streamed_page_are_in_the_order_shown():
    html = (
        '<body><!--$?--><template id="B:0"></template><a href="/wait">Wait</a><!--/$-->'
        '<a href="/last">Last</a><div hidden id="S:0"><a href="/first">First</a></div>'
    )
    assert skim(html, "text/html", URL).links == (f"{URL}first", f"{URL}last")
