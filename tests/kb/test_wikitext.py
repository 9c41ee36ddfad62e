import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_nlp.kb.build.wikitext import WikitextReader

read = WikitextReader("Categoria").read

PIECES = "[[ ]] [ ] {{ }} {| |} | : # = == '' ''' < > / & ; * . <ref> </ref> <!-- --> &amp; &#x41; &#9 a B é 語 😀"
wikitext = st.lists(st.sampled_from([*PIECES.split(), "\n", " ", "\0", "File:x.jpg", "Category:", "http://"])).map(
    "".join
)
words = st.text("abcXYZé語", min_size=1, max_size=8)


def links(prose):
    return [(prose.text[start:end], target) for (start, end, _), target in zip(prose.spans, prose.targets, strict=True)]


@pytest.mark.parametrize(
    ("source", "text", "expected"),
    [
        ("a [[B c]] d", "a B c d", [("B c", "B c")]),
        ("[[B|the ''c'']]", "the c", [("the c", "B")]),
        ("[[bank]]s.", "banks.", [("banks", "bank")]),
        ("[[R&amp;D]]&nbsp;&#65;&bogus;", "R&D A&bogus;", [("R&D", "R&D")]),
        ("[[Saga: Part Two]]", "Saga: Part Two", [("Saga: Part Two", "Saga: Part Two")]),
        ("a<ref name=x>[[B]] {{c}}</ref>d<ref name=y/>e", "ade", []),
        ("a<!-- [[B]] -->c<nowiki>[[D]]</nowiki><math>{{</math>e", "ace", []),
        ("1 < 2 <small>x</small><br/>y", "1 < 2 x y", []),
        ("{{box|a={{b|[[C|d]]}} e}}f", "d\nf", [("d", "C")]),
        ("[[Bild:x.jpg|thumb|a [[B]] [http://c.example d]]]e", "B\ne", [("B", "B")]),
        ('{| class="x"\n|-\n| a || [[B]]\n|}\nc', "B\nc", [("B", "B")]),
        ("a[[Categoria:B|c]][[de:E]]", "a", []),
        ("[https://a.example/b c] [d]", "c [d]", []),
        ("[[:|a]] [[:B]]", ":|a B", [("B", "B")]),
        ("==a==\n* b", "a\nb", []),
        ("{{never closed\n==a==\n[[B]]", "a\nB", [("B", "B")]),
        ("<ref>never closed\n==a==\n[[B]]", "a\nB", [("B", "B")]),
        ("[[A|never closed\n[[B]]", "never closed\nB", [("B", "B")]),
    ],
)
def test_markup_gives_prose_and_links(source, text, expected):
    prose = read(source)
    assert (prose.text, links(prose)) == (text, expected)


def test_labels_are_outer_templates_and_categories():
    assert read("{{Box one|{{inner}}}} [[Categoria:Two|key]] [[category:Three]]").labels == "{Box one\n:Two\n:Three\n"


def test_the_lead_begins_at_the_first_bold_words():
    prose = read("{{box|'''no''' [[A]]}}\nThe '''Marlin''' is")
    assert prose.text[prose.lead :] == "Marlin is"


@settings(max_examples=500)
@given(wikitext)
def test_any_markup_gives_ordered_spans_inside_the_text(source):
    prose = read(source)
    edges = [edge for start, end, _ in prose.spans for edge in (start, end)]
    assert edges == sorted(edges)
    assert all(anchor and target and "\n" not in anchor for anchor, target in links(prose))
    assert max(edges, default=0) <= len(prose.text) <= len(source)


@given(st.lists(st.tuples(words, words, words)))
def test_every_plain_link_is_found(rows):
    prose = read("".join(f"{before} [[{target}|{anchor}]] " for before, target, anchor in rows))
    assert links(prose) == [(anchor, target) for _, target, anchor in rows]


@pytest.mark.parametrize("opener", ["[[", "{{", "<ref>", "<!--", "<a ", "[//", "&a", "[a", "[[a:", "{{a}}", "{{[[a]]"])
def test_a_page_of_one_piece_of_markup_is_read_to_its_end(opener):
    """Looking for each one's closer would take hours, and the densest markup must still fit the buffers."""
    assert len(read(opener * 200_000).text) <= len(opener) * 200_000
