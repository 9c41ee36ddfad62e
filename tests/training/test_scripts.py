"""Each training script, from a folder of data to a model that the product uses."""

import numpy as np
import pytest

from hermes_nlp.features.terms import RARITY_FILE, weigh_terms
from hermes_nlp.kb import Kind, KnowledgeBase, in_language
from hermes_nlp.reader.encoding import Subject
from hermes_nlp.reader.model import PIECES, Model
from hermes_nlp.text.tokens import tokenise
from hermes_nlp.vocabulary import UNKNOWN, VECTOR_LENGTH, Vocabulary, load_model
from tests.training.made_up import TONES
from tests.training.rebuilding import run_script


def test_the_knowledge_base_joins_pages_tables_news_and_the_curated_names(rebuild):
    rebuild.run("kb")
    base, held_out = KnowledgeBase(rebuild.models / "kb-en"), KnowledgeBase(rebuild.held_out)
    town = base.find_title("Brimwick")
    assert (base.kind(town), base.qid(town)) == (Kind.PLACE, "Q901")
    assert [base.title(base.find_qid(qid)) for qid in ("Q902", "Q903")] == ["Wexlo Bank", "Caldholm"]
    names = ["Old Brimwick", "Port Caldholm", "Wexlo Savings", "ZF", "ECB"]
    titles = ["Brimwick", "Caldholm", "Wexlo Bank", "Zentra Freight", "European Central Bank"]
    assert [base.senses(name)[0].title for name in names] == titles
    assert len(held_out) == len(base)
    links = [sum(len(each.in_links(entity)) for entity in range(len(each))) for each in (held_out, base)]
    assert 0 < links[0] < links[1]


@pytest.mark.training
def test_the_local_names_join_the_tables_cldr_and_the_written_names(rebuild):
    rebuild.run("local_names")
    german = in_language(KnowledgeBase(rebuild.models / "kb-en"), "de")
    names = ["Kaltholm", "Norwegen", "EZB", "Europäischen Zentralbank", "Wexlo Bank"]
    titles = ["Caldholm", "Norway", "European Central Bank", "European Central Bank", "Wexlo Bank"]
    assert [german.senses(name)[0].title for name in names] == titles


@pytest.mark.training
def test_the_name_finder_finds_and_types_names_that_it_never_saw(rebuild):
    rebuild.run("names")
    rebuild.run("linking")
    text = "The mayor said that Ansa Morrowick had joined Quintel Mills after a long stay in Harnby last spring."
    [document] = rebuild.annotate("linking", text)
    assert [(text[mention.start : mention.end], mention.type) for mention in document.mentions] == [
        ("Ansa Morrowick", "person"),
        ("Quintel Mills", "organisation"),
        ("Harnby", "place"),
    ]


@pytest.mark.training
def test_another_languages_name_finder_is_built_from_its_recipe(rebuild):
    rebuild.run("names.languages")
    rebuild.run("linking")
    text = "On the quay at Harnby the crowd heard Ansa Morrowick speak about the debts of Quintel Mills and its owners."
    [document] = rebuild.annotate("linking", text, language="it")
    assert [(text[mention.start : mention.end], mention.type) for mention in document.mentions] == [
        ("Harnby", "place"),
        ("Ansa Morrowick", "person"),
        ("Quintel Mills", "organisation"),
    ]


@pytest.mark.training
def test_the_ranker_links_known_names_and_leaves_a_stranger(rebuild):
    rebuild.run("linking")
    [document] = rebuild.annotate("linking", "Shares in Wexlo Bank were sold by Orla Pennick in Brimwick.")
    assert [mention.entity for mention in document.mentions] == ["Wexlo Bank", None, "Brimwick"]


@pytest.mark.training
def test_the_vocabulary_has_the_words_of_the_data_with_their_rarity(rebuild):
    rebuild.run("words")
    vocabulary = Vocabulary(*load_model(rebuild.models / "words", Vocabulary._fields)[1])
    common, rare, name, absent = vocabulary.rows(tokenise("the plimful Brimwick xylographer").arrays.word)
    assert UNKNOWN == absent < common < rare < name
    assert 0 < vocabulary.rarity[common] < vocabulary.rarity[rare]
    assert np.linalg.norm(vocabulary.vectors[rare]) == pytest.approx(VECTOR_LENGTH, abs=2)


@pytest.mark.training
def test_topics_are_learnt_from_the_data_and_from_the_written_examples(rebuild):
    rebuild.run("topics")
    documents = rebuild.annotate("topics", "Zorball again", "Snuffpox again", "Heavy rain and snow are forecast")
    assert [document.topics[0].label for document in documents] == ["sport", "health", "weather"]


@pytest.mark.training
def test_tone_is_learnt_from_the_data_and_from_the_written_patterns(rebuild):
    rebuild.run("sentiment")
    rebuild.run("linking")
    words = [*TONES.values(), "praised", "condemned"]
    *from_data, praised, condemned = rebuild.annotate("sentiment", *(f"Wexlo Bank was {word}." for word in words))
    # A random teacher pulls the data's labels toward neutral, so only the order of these scores is sure.
    positive, neutral, negative = (document.sentiment.score for document in from_data)
    assert negative + 0.05 < neutral < positive - 0.05
    assert condemned.entities[0].sentiment.score < -0.2 < 0.2 < praised.entities[0].sentiment.score


@pytest.mark.training
def test_the_reader_learns_from_the_data_and_keeps_only_the_word_pieces_in_use(rebuild):
    rebuild.run("reader")
    model = Model(rebuild.models / "reader")
    answers = (model.ask(f"Orla was {word}.", [Subject(0, 4)]) for word in TONES.values())
    positive, neutral, negative = (answer.verdicts[0].tone for answer in answers)
    assert negative + 0.1 < neutral < positive - 0.1
    pieces = (rebuild.models / "reader" / PIECES).read_text(encoding="utf-8")
    assert ("plimful" in pieces, "quozzle" in pieces) == (True, False)


@pytest.mark.training
def test_work_from_another_vocabulary_is_refused(rebuild, tmp_path):
    rebuild.run("topics")
    with pytest.raises(SystemExit, match=r"is missing\. Run training\.words first"):
        run_script("topics", rebuild.root / "data-topics", tmp_path, "--models", rebuild.models)


@pytest.mark.training
@pytest.mark.parametrize(("language", "words"), [("en", "the zorball xylographer"), ("no", "ikke politiet zorball")])
def test_a_term_of_many_documents_is_less_rare(rebuild, language, words):
    rebuild.run("stories")
    table = np.load(rebuild.models / "stories" / RARITY_FILE.name.replace("-en", f"-{language}"))
    common, rare, absent = table[weigh_terms(tokenise(words), None).hashes % len(table)]
    assert common < rare < absent


@pytest.mark.training
def test_a_new_language_gets_topics_from_a_glossary_and_a_training_run(rebuild):
    rebuild.run("topics")
    documents = rebuild.annotate("topics", "Grodla, plimmet", "Zorboll", language="sv")
    assert [document.topics[0].label for document in documents] == ["weather", "sport"]


@pytest.mark.training
def test_a_word_is_matched_with_one_english_word_or_with_the_two_that_make_it():
    from training.dictionaries.matching import Words, match

    axes, common = np.eye(40), np.full(40, 1e-4)
    vectors = np.array([*axes[3:12], (axes[1] + axes[2]) / 2**0.5, axes[39]])
    places, cosines = match(Words([], common[:11], vectors), Words([], common[:39], axes[:39]))
    assert (places[0].tolist(), sorted(places[9])) == ([3, -1], [1, 2])
    assert cosines[10] < 0.1 < 0.9 < cosines[9] < cosines[0]


@pytest.mark.training
def test_a_faulty_entry_of_a_glossary_is_named(tmp_path):
    (tmp_path / "sv.toml").write_text('words = 10\nglossary = "regn=rain snö"', encoding="utf-8")
    with pytest.raises(SystemExit, match="entry 'snö'"):
        run_script("dictionaries", tmp_path, "--glossaries", tmp_path, "--models", tmp_path)


def test_the_time_tagger_reads_dates_and_windows(rebuild):
    rebuild.run("times")
    dated, offer = rebuild.annotate("times", "They met on 12 May 2021.", "The sale ends on March 9.")
    assert [time.value for time in dated.times] == ["2021-05-12"]
    assert offer.validity.end.date().isoformat() == "2025-03-10"
