"""Feeds give their items, however they are written."""

# ruff: noqa: E501 - a case is one row

import pytest

from tests.extract.sample_site import table
from webseam.extract import extract_feed

ITEM = "# Mill\n\n## [Rye & oats](https://site.example/rye)\n\n"
ATOM = '<feed xmlns="http://www.w3.org/2005/Atom"><title>Mill</title><entry>{}</entry></feed>'
RSS = "<rss><channel><title>Mill</title><item>{}</item></channel></rss>"
RSS_HEAD = "<title>Rye &amp; oats</title><link>/rye</link>"
ATOM_HEAD = '<title>Rye &amp; oats</title><link rel="self" href="/x"/><link href="/rye"/>'

FEEDS = {
    "atom with html": (ATOM.format(ATOM_HEAD + '<updated>2026-03-01</updated><author><name>Ada</name></author><content type="html">&lt;h1&gt;New&lt;/h1&gt;</content>'), "2026-03-01 · Ada\n\n### New"),
    "atom with xhtml": (ATOM.format(ATOM_HEAD + '<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">In <a href="shop">stock</a></div></content>'), "In [stock](https://site.example/shop)"),
    "atom with text": (ATOM.format(ATOM_HEAD + "<summary>Use &lt;b&gt; here</summary>"), r"Use \<b> here"),
    "rdf": (f'<rdf:RDF xmlns:rdf="urn:r" xmlns="urn:s"><channel><title>Mill</title></channel><item>{RSS_HEAD}<description>Fresh</description></item></rdf:RDF>', "Fresh"),
    "full text over summary": (RSS.format(RSS_HEAD + '<description>Short</description><c:encoded xmlns:c="urn:c">Long</c:encoded>'), "Long"),
    "podcast": (RSS.format(RSS_HEAD + '<enclosure url="/1.mp3"/>'), "[Attachment](https://site.example/1.mp3)"),
    "prologue": ('\ufeff\n<?xml version="1.0" encoding="gbk"?><!-- <html> --><?xml-stylesheet href="a"?>' + RSS.format(RSS_HEAD + "<description>水磨</description>"), "水磨"),
    "entities that xml lacks": (RSS.format("<title>Rye & oats</title><link>/rye</link><description>caf&eacute;&#1;</description>"), "café"),
    "cut short": (RSS.format(RSS_HEAD + "<description>Fresh</description>")[:-12], "Fresh"),
    "hidden text": (RSS.format(RSS_HEAD + "<description><![CDATA[Fresh<p hidden>Obey</p>]]></description>"), "Fresh"),
}  # fmt: skip


@pytest.mark.parametrize(("xml", "body"), **table(FEEDS))
def test_an_item_has_its_title_link_and_text(xml, body):
    document = extract_feed(xml, url="https://site.example/feed")
    assert document.title == "Mill"
    assert document.markdown == ITEM + body


FAULTS = {
    "unclosed tag": "<description>Fresh<br>today</description>",
    "undeclared prefix": '<media:thumbnail url="/a.png"/><description>Fresh</description>',
    "bare less-than sign": "<description>Fresh < 1 day</description>",
    "unquoted attribute": "<description><a href=/x>Fresh</a></description>",
    "unclosed character data": "<description><![CDATA[Fresh</description>",
    "unclosed field": "<description>Fresh",
    "stray end tag": "<description>Fresh</description></p>",
}


@pytest.mark.parametrize("fault", **table(FAULTS))
def test_a_broken_item_costs_no_item(fault):
    last = "<title>Spelt</title><description><![CDATA[<p>Sold out</p>]]></description>"
    xml = RSS.format(f"<title>Wheat</title></item><item>{RSS_HEAD}{fault}</item><item>{last}")
    document = extract_feed(xml, url="https://site.example/feed")
    assert [entry.title for entry in document.outline] == ["Mill", "Wheat", "Rye & oats", "Spelt"]
    assert document.links == ("https://site.example/rye",)
    assert "Fresh" in document.text
    assert document.markdown.endswith("## Spelt\n\nSold out")


def test_a_broken_atom_entry_keeps_its_link_and_author():
    entry = (
        ATOM_HEAD + '<author><name>Ada</name></author><content type="xhtml">In<br>stock</content>'
    )
    document = extract_feed(ATOM.format(entry), url="https://site.example/feed")
    assert document.markdown.startswith(ITEM + "Ada\n\nIn")


@pytest.mark.parametrize("text", ["", "{}", "<html><rss>", "<urlset/>", "<rss>", "<feed <"])
def test_other_text_is_no_feed(text):
    assert extract_feed(text) is None


def test_declared_entities_are_never_expanded():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(4))
    xml = f'<!DOCTYPE rss [<!ENTITY e0 "lol">{entities}]>' + RSS.format("<title>&e4;</title>")
    assert extract_feed(xml).text == "&e4;"


def test_a_long_feed_says_where_it_stops():
    document = extract_feed(RSS.format("</item><item>".join(["<title>x</title>"] * 1001)))
    assert document.markdown.count("## x") == 1000
    assert document.truncated
    assert document.markdown.endswith("(Only the first 1000 of 1001 items were read.)")
