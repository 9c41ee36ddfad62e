"""Run the training scripts on made-up data."""

import functools
import gc
import importlib
import string
import subprocess
import sys
from pathlib import Path
from unittest import mock

import msgspec

from hermes.messages import TaggedDocument
from tests.training import made_up

_BUILDS_ON = {
    "local_names": ["kb"],
    "names": ["kb"],
    "names.languages": ["kb"],
    "linking": ["names"],
    "topics": ["words", "dictionaries"],
    "sentiment": ["words", "dictionaries"],
}


def run_script(name, *arguments):
    """Call a script in this process, so that PyTorch is imported only once."""
    with mock.patch.object(sys, "argv", [name, *map(str, arguments)]):
        try:
            importlib.import_module(f"training.{name}.__main__").main()
        finally:
            gc.enable()  # training.kb turns it off.


def needs(name):
    return importlib.import_module(f"training.{name}.__main__").NEEDS


class Rebuild:
    """Runs each script once, after those that it builds on, into one temporary folder of models."""

    def __init__(self, root):
        self.root, self.models, self.work, self.held_out = root, root / "models", root / "work", root / "held-out"
        self._done = set()

    def run(self, name):
        if name not in self._done:
            for earlier in _BUILDS_ON.get(name, []):
                self.run(earlier)
            # Each has a folder of its own, so that it fails if it reads a file that it has not declared.
            data = self.work if name == "dictionaries" else made_up.write(self.root / f"data-{name}", needs(name))
            run_script(name, data, *self.arguments(name), "--models", self.models)
            self._done.add(name)

    def arguments(self, name):
        if name in ("words", "sentiment"):
            return [self.work, "--encoder", self.encoder, *(["--scale", 0.1] if name == "sentiment" else [])]
        if name == "names.languages":
            return [self.work, "--encoder", self.encoder, "--language", "it", "--scale", 0.1]
        if name == "dictionaries":
            glossary = "grodla=heavy+rain plimmet=snow zorboll=zorball"
            (self.root / "sv.toml").write_text(f'words = 30_000\nglossary = "{glossary}"', encoding="utf-8")
            return ["--glossaries", self.root, "--encoder", self.encoder, "--scale", 0.01]
        if name == "reader":
            options = ["--labels", self.root / "no-labels", "--scale", 0.04, "--steps", 1200]
            options += ["--teacher", self.unigram_encoder, "--teacher-steps", 1500]
            return [self.work, "--encoder", self.unigram_encoder, *options]
        return {
            "kb": ["--held-out", self.held_out],
            "names": ["--scale", 0.05],
            "linking": [self.held_out],
            "times": ["--scale", 0.02],
            "topics": [self.work],
            "stories": ["--only", "no"],
        }.get(name, [])

    @functools.cached_property
    def encoder(self):
        """The folder of a tiny BERT with random weights, which spells words letter by letter."""
        import torch
        from transformers import BertConfig, BertModel, BertTokenizer

        folder, letters = self.root / "encoder", string.ascii_lowercase + string.digits + string.punctuation
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
        torch.manual_seed(0)
        torch.set_num_threads(1)  # On work this small, more threads only wait for each other.
        sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 1}
        BertModel(BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(folder)
        BertTokenizer({piece: number for number, piece in enumerate(pieces)}).save_pretrained(folder)
        return folder

    @functools.cached_property
    def unigram_encoder(self):
        """Another, with a tokenizer of the reader's kind, which knows the made-up words and spells the rest."""
        import torch
        from tokenizers import Tokenizer, models, pre_tokenizers, processors
        from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

        from hermes_nlp.reader.encoding import STAND_INS

        folder, marks = self.root / "unigram-encoder", ["<s>", "<pad>", "</s>", "<unk>"]
        words = [f"▁{word}" for word in ("", "was", "quozzle", *made_up.TONES.values(), *STAND_INS)]
        pieces = [*marks, *words, *string.ascii_letters, *string.digits, *string.punctuation]
        tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", None, [("<s>", 0), ("</s>", 2)])
        tokenizer.add_special_tokens(marks)
        torch.manual_seed(0)
        torch.set_num_threads(1)
        sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 1}
        BertModel(BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(folder)
        PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
        return folder

    def annotate(self, task, *texts, language="en"):
        """The documents that the product makes of texts with the rebuilt models, and no shipped one."""
        command = [sys.executable, "-P", Path(__file__).with_name("annotate.py"), self.models, task, language, *texts]
        return msgspec.json.decode(subprocess.check_output(command), type=list[TaggedDocument])
