"""The kernel that goes from spots to names and their candidates."""

from hermes_nlp.kb.layout import EntityTables, NameTables
from hermes_nlp.kernels import Codes, Floats, Hashes, Ints, kernel
from hermes_nlp.linking.ballot import draw_ballot
from hermes_nlp.linking.names import NameTable, gather_names
from hermes_nlp.linking.other_forms import try_other_forms
from hermes_nlp.linking.short_forms import follow_full_names
from hermes_nlp.linking.spellings import spell_names
from hermes_nlp.text.words import TokenArrays


@kernel
def read_names(
    tokens: TokenArrays,
    folded: Codes,
    body_token: int,
    spots: Ints,
    known: NameTables,
    entities: EntityTables,
    bound: Hashes,
    most_candidates: int,
) -> tuple[NameTable, Ints, tuple[Ints, Ints, Ints, Floats]]:
    """Return the names, each spot's place among them, and the four arrays of their ``Ballot``."""
    names, owners = gather_names(tokens, body_token, spots, known, bound)
    spellings = spell_names(names, spots, tokens, folded)
    try_other_forms(names, spellings, tokens.codes, spots, known)
    names = follow_full_names(names, owners, spellings, spots, tokens, folded)
    name, entity, sense, share = draw_ballot(names, known, entities, most_candidates)
    return names, owners, (name, entity, sense, share)
