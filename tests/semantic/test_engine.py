"""What the process that holds the models does, here without the process."""

import shutil

import numpy as np
import pytest

from tests.semantic.tiny import write_model
from webseam.semantic import engine
from webseam.semantic.catalogue import Model, SemanticSettings, Unusable
from webseam.semantic.loading import is_english, load
from webseam.semantic.vocabulary import Vocabulary
from webseam.web import Settings

QUERY = "When is high tide"
TEXTS = ["Cats purr", "The lock opens", "Boats moor here", "High tide is at noon"]


def present(**table):
    return Settings.load(semantic=table).table("semantic", SemanticSettings).present()


def test_what_neither_words_nor_a_model_support_is_left_out(folders):
    cats, lock = "Cats purr " * 10, "The lock opens " * 10
    assert engine.order(present(), QUERY, [(cats, 0), (lock, 1)]) == [1]
    assert engine.order(present(), QUERY, [(cats, 0)]) == []


def test_the_embedder_supports_what_the_reranker_doubts(folders):
    assert engine.order(present(), QUERY, [(text, 0) for text in TEXTS])[0] == 3


def test_alike_tokens_rank_where_no_word_is_said_to_match(folders):
    write_model(folders["reranker"], logit=3)
    texts = ["Cats purr"] * 500 + TEXTS
    assert engine.order(present(), QUERY, [(text, 0) for text in texts])[0] == 503


@pytest.mark.parametrize("query", ["", "?", "[UNK]", "tide " * 800])
@pytest.mark.parametrize("text", ["", "\n", "tide\n", "\x00", "x" * 4000, "tide, " * 600])
def test_any_text_is_ranked(query, text, folders):
    assert engine.order(present(), query, [(text, 1)]) == [0]


def test_a_long_text_is_read_where_it_has_most_of_the_query(folders):
    filler = "Cats purr. " * 50
    text = f"The lock\n{filler}High tide is at noon. {filler}"
    excerpt = load(present().embedders[0], Vocabulary).excerpt(QUERY, text, 20)
    assert excerpt.startswith("The lock\n")
    assert "High tide is at noon." in excerpt
    assert len(excerpt) < 100


def test_a_vector_does_not_depend_on_the_other_texts(folders):
    together = np.array(engine.embed(present(), TEXTS, False))
    assert engine.embed(present(), TEXTS[:1], False) == together[:1].tolist()
    assert np.linalg.norm(together, axis=1) == pytest.approx(1)


def test_a_folder_that_changes_is_another_model(folders):
    before = present().embedders[0].version, engine.embed(present(), TEXTS, False)
    (folders["embedder"] / "config_sentence_transformers.json").write_text(
        '{"prompts": {"passage": "boats "}}'
    )
    assert present().embedders[0].version != before[0]
    assert engine.embed(present(), TEXTS, False) != before[1]


def test_an_onnx_export_of_any_architecture_is_run_as_it_is(folders, tmp_path):
    expected = engine.embed(present(), TEXTS, False)
    export = shutil.copytree(present().embedders[0].folder, tmp_path / "export")
    assert engine.embed(present(embedder=str(export)), TEXTS, False) == expected
    assert engine.order(present(embedder=str(export)), QUERY, [(each, 1) for each in TEXTS])[0] == 3


@pytest.mark.parametrize("role", ["embedder", "reranker"])
def test_a_changed_byte_in_any_file_is_noticed(role, folders, store, tmp_path):
    model = Model(role, str(folders[role]), store)
    engine.try_out(model)
    for file in model.folder.iterdir():
        copy = Model(role, model.name, shutil.copytree(store, tmp_path / file.name))
        content = bytearray(file.read_bytes())
        content[len(content) // 2] ^= 1
        (copy.folder / file.name).write_bytes(content)
        with pytest.raises(Unusable, match=f"The {role} is damaged: run `webseam models`"):
            engine.try_out(copy)


LANGUAGES = {
    "prose":           ("When is high tide?",  "The tide is highest at noon.",               True),
    "code":            ("sort a list",         "x = sorted(y, key=lambda e: e.a)",           True),
    "a borrowed word": ("where is the café",   "It is by the lock, and opens at noon.",      True),
    "a Chinese page":  ("When is high tide?",  "潮水在中午最高。",                           False),
    "Chinese on code": ("sort a list",         "用 sorted(items, reverse=True) 排序",        False),
    "asked in it":     ("pandas 怎么排序",     "The tide is highest at noon.",               False),
    "German":          ("Flut am Mittag",      "Die Flut ist am Mittag, und das ist gut.",   False),
    "Polish":          ("kiedy jest przypływ", "Przypływ jest najwyższy w południe.",        False),
}  # fmt: skip


@pytest.mark.parametrize(("query", "text", "expected"), LANGUAGES.values(), ids=list(LANGUAGES))
def test_english_is_told_from_other_languages(query, text, expected):
    assert is_english(query, [text]) is expected
