"""The linker's steps that training needs one at a time, as kernels that Python can call."""

from hermes_nlp.kernels import kernel
from hermes_nlp.linking import anchors, finder, units

split_units = kernel(units.split_units)
consult_lexicon = kernel(units.consult_lexicon)
find_anchors = kernel(anchors.find_anchors)
find_candidates = kernel(finder.find_candidates)
