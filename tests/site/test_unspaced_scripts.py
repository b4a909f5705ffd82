"""The search of a site finds words in scripts that are written without spaces."""

import pytest

from tests.site.indexes import ask, fill, paths


@pytest.mark.parametrize(
    ("text", "word"), [("ខ្ញុំរៀនភាសាខ្មែរ", "ភាសា"), ("မြန်မာဘာသာစကား", "ဘာသာ"), ("น้ำขึ้นน้ำลง", "ขึ้น")]
)
async def test_a_word_is_found_within_a_sentence(tmp_path, text, word):
    pages = {"with": f"<p>{text}</p>", "without": f"<p>{text.replace(word, '')}</p>"}
    file = await fill(tmp_path / "sites.db", school=pages)
    assert paths(await ask(file, word)) == ["school/with"]


@pytest.mark.parametrize("word", ["កករ", "ភាសា", "ပထမ"])
async def test_a_word_is_found_among_spaced_ones(tmp_path, word):
    file = await fill(tmp_path / "sites.db", school={"a": f"<p>We say {word} here.</p>"})
    assert paths(await ask(file, word)) == ["school/a"]
