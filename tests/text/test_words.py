"""The search of a site finds scripts without spaces, however its index holds them."""

import sqlite3

import pytest

from webseam.site._index.database import _TOKENIZER
from webseam.site._index.words import Query, spaced


def finds(stored, query):
    database = sqlite3.connect(":memory:")
    database.execute(f"CREATE VIRTUAL TABLE text USING fts5 (body, {_TOKENIZER})")
    database.execute("INSERT INTO text VALUES (?)", (stored,))
    match = " OR ".join(Query.of(query, lambda phrase: False).phrases)
    found = database.execute("SELECT 1 FROM text(?)", (match,)).fetchall()
    database.close()
    return bool(found)


@pytest.mark.parametrize(
    ("text", "word"), [("ខ្ញុំរៀនភាសាខ្មែរ", "ភាសា"), ("မြန်မာဘာသာစကား", "ဘာသာ"), ("น้ำขึ้นน้ำลง", "ขึ้น")]
)
def test_a_word_is_found_within_a_sentence(text, word):
    assert finds(spaced(text), word)
    assert not finds(spaced(text.replace(word, "")), word[:2])


@pytest.mark.parametrize("word", ["កករ", "ភាសា", "ပထမ"])
def test_khmer_and_burmese_that_were_stored_as_whole_words_are_found(word):
    assert finds(f"a {word} b", word)
