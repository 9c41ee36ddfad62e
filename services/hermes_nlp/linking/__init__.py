"""Find the names in a document, and link them to the knowledge base.

``steps`` runs these modules, in this order:

1. ``units`` joins tokens into words such as "U.S." and "O'Brien", and describes each. ``word_parts`` describes
   an unknown word by its stem or its end.
2. ``anchors`` finds the runs of units that the knowledge base has as names.
3. ``finder`` finds names and their types, known or not, with a trained model. Before it, ``credits`` masks bylines and
   the like, and ``firms`` and ``headers`` impose the names that a rule is sure of.
   After it, ``repeats`` finds its names again.
4. ``spans`` merges the two into the spans of text that may be linked.
5. ``grouping`` groups the spans that are spelled alike into names, and looks each name up. Before it,
   ``genitives`` leaves off the endings that some languages add.
6. ``short_forms`` merges a surname, short name or acronym into its full name.
7. ``candidates`` lists the entities that each name could mean.
8. ``voting`` scores each candidate by how related it is to the candidates of the other names.
9. ``ranker`` gives each candidate a probability, and links each name to its best.

``own_entities`` applies the user's own entities, which ``entity_file`` reads, after steps 4, 7 and 9. ``annotator``
then puts the mentions and entities in the document; ``explanation`` tells how they were chosen. What is particular to a
language is in ``languages``.
"""
