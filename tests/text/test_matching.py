"""A query and a text match by their words, in any form and language."""

import pytest

from webseam.text.languages import LATIN_STEMMERS
from webseam.text.matching import (
    is_name,
    language_of,
    near_spellings,
    query_characters,
    query_terms,
    terms,
)

SAME_WORD = [
    ("en", "deleting folders", "Deletes a folder"),
    ("en", "cafe", "Café"),
    ("en", "utf 8", "ＵＴＦ-８"),
    ("de", "Häuser", "das Haus"),
    ("tr", "kitap", "KİTAPLARI"),
    ("en", "красная книга", "красной книги"),
    ("en", "مكتبة", "المكتبة"),
    ("en", "如何删除文件", "可以删除文件夹"),
    ("en", "मौसम", "आज का मौसम"),
]


@pytest.mark.parametrize(("language", "query", "text"), SAME_WORD)
def test_a_word_matches_its_other_forms(language, query, text):
    assert set(query_terms(query, language)) <= set(terms(text, language))


@pytest.mark.parametrize("language", LATIN_STEMMERS)
def test_every_language_has_its_stemmer(language):
    assert len(terms("tide прилив παλίρροια مد ज्वार அலை ալիք", language)) == 7


def test_the_frame_of_a_question_is_dropped_unless_it_is_all():
    assert query_terms("How do I delete it?", "en") == ["delet"]
    assert query_terms("Wie wird es gelöscht?", "de") == terms("gelöscht", "de")
    assert query_terms("with", "en") == ["with"]


@pytest.mark.parametrize(
    ("text", "declared", "language"),
    [
        ("", None, "en"),
        ("Tide", "pt-BR", "pt"),
        ("Die Flut ist der Anstieg des Wassers, und sie kommt mit dem Mond.", "en", "de"),
        ("The tide in Rio de la Plata is low.", None, "en"),
        ("潮汐 tables", "zh", "en"),
    ],
)
def test_a_text_is_read_in_its_own_language(text, declared, language):
    assert language_of(text, declared) == language


def test_a_name_is_told_from_a_question():
    names = [
        "os.path.join",
        "window functions",
        "open(file, mode, buffering, encoding)",
        "with",
        "窗口函数",
    ]
    questions = [
        "how to sort",
        "delete folder not empty",
        "is it free?",
        "如何排序",
        "删除一个非空的目录",
    ]
    assert [each for each in names + questions if is_name(each)] == names


@pytest.mark.parametrize(
    ("term", "near"),
    [
        ("subproc", ["subprocess"]),
        ("strf", ["strftim"]),
        ("recieve", ["receive"]),
        ("helm", []),
        ("2025", []),
    ],
)
def test_an_unknown_word_has_near_spellings(term, near):
    assert near_spellings(term, ["subprocess", "strftim", "receive", "help", "20250"]) == near


def test_a_lone_chinese_character_counts_and_a_thai_letter_does_not():
    assert query_characters("如何退款 น้ำขึ้น 钱") == ["退", "款"]
