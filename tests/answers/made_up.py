"""Tiny models that the real runtime opens, and that behave in a way that a test can foresee."""

import re

import numpy as np
import onnx
from onnx import numpy_helper, parser
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from hermes.settings import Settings
from hermes_answers.models.catalogue import GRAPH, MULTILINGUAL_RANKER, RANKER, READER, TOKENIZER

_HEAD = '<ir_version: 8, opset_import: ["" : 17]> made_up (int64[1, n] ids, int64[1, n] types) => (float[] scores)'
_RANKER = """{
    one = Constant <value = float {1}> ()
    first = Constant <value = float {6}> ()
    step = Constant <value = float {3}> ()
    side = Cast <to = 1> (types)
    other_side = Sub(one, side)
    is_word = Gather(table, ids)
    asked = Mul(other_side, is_word)
    down = Transpose(ids)
    same = Equal(down, ids)
    same_number = Cast <to = 1> (same)
    in_passage = Mul(same_number, side)
    shared = ReduceMax <axes = [1]> (in_passage)
    count = MatMul(asked, shared)
    raised = Mul(count, step)
    scores = Sub(raised, first)
}"""
_READER = "{ scores = Gather(table, ids) }"


def made_up_models(folder, words, answers):
    """The rankers count the ``words`` that a passage shares with the question. The reader points at ``answers``."""
    names = [re.findall(r"\w+|[^\w\s]+", answer.lower()) for answer in answers]
    words = words.lower().split()
    known = dict.fromkeys(["[CLS]", "[SEP]", "[UNK]", *words, *(word for name in names for word in name)])
    vocabulary = {word: number for number, word in enumerate(known)}
    pointing = np.full((len(vocabulary), 2), -8, np.float32)
    pointing[0] = 0
    for name in names:
        pointing[vocabulary[name[0]], 0] = pointing[vocabulary[name[-1]], 1] = 8
    counted = np.array([word in words for word in vocabulary], np.float32)
    graphs = {RANKER: (_RANKER, counted), MULTILINGUAL_RANKER: (_RANKER, counted), READER: (_READER, pointing)}
    for model, (body, table) in graphs.items():
        (place := model.folder(Settings(answer_models=folder))).mkdir(parents=True)
        graph = parser.parse_model(_HEAD + body)
        graph.graph.initializer.append(numpy_helper.from_array(table, "table"))
        onnx.save(graph, place / GRAPH)
        tokenizer(vocabulary).save(str(place / TOKENIZER))


def tokenizer(vocabulary):
    made = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
    made.normalizer, made.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    made.post_processor = processors.BertProcessing(("[SEP]", 1), ("[CLS]", 0))
    return made
