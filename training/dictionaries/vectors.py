"""Embed single words with a multilingual encoder, in which a word lies close to its translation."""

import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from training.words.encoder import batches_by_length, load_encoder

_WORDS_AT_ONCE = 256


class WordVectors:
    """Keeps each language's vectors in a folder, so that a new language or a corrected glossary costs little."""

    def __init__(self, encoder: str, work: Path) -> None:
        self._name, self._folder = encoder, work / "dictionaries" / Path(encoder).name
        self._embedded: dict[str, np.ndarray] = {}

    def of(self, language: str, spellings: Sequence[Sequence[str]], other_case: bool = False) -> np.ndarray:
        """A unit vector for each word, which is given as the ways in which it may be spelt."""
        file, words = self._folder / f"{language}{'-other-case' * other_case}.npz", [each[0] for each in spellings]
        if not file.exists() or np.load(file)["words"].tolist() != words:
            self._folder.mkdir(parents=True, exist_ok=True)
            np.savez(file, words=words, vectors=self._embed([self._spelling(each, other_case) for each in spellings]))
        vectors = np.load(file)["vectors"].astype(np.float32)
        vectors -= vectors.mean(0)  # What all words of a language share says nothing of their meaning.
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    @functools.cached_property
    def _encoder(self) -> tuple[PreTrainedTokenizerBase, PreTrainedModel]:
        tokeniser, model = load_encoder(self._name)
        return tokeniser, model.to(torch.bfloat16)

    def _pieces(self, word: str) -> list[int]:
        return self._encoder[0].backend_tokenizer.encode(word).ids

    def _spelling(self, spellings: Sequence[str], other_case: bool) -> str:
        """The spelling that the encoder knows best: in the fewest pieces, and the commonest, which come first."""
        cased = [*spellings, *(spelling.capitalize() for spelling in spellings)]
        usual = min(cased, key=lambda word: (len(pieces := self._pieces(word)), sum(pieces)))
        return usual[0].swapcase() + usual[1:] if other_case else usual

    @torch.inference_mode()
    def _embed(self, words: list[str]) -> np.ndarray:
        tokeniser, model = self._encoder
        new = [word for word in dict.fromkeys(words) if word not in self._embedded]
        for batch in batches_by_length([len(self._pieces(word)) for word in new], _WORDS_AT_ONCE):
            chosen = [new[number] for number in batch]
            pooled = model(**tokeniser(chosen, padding=True, return_tensors="pt")).pooler_output
            self._embedded.update(
                zip(chosen, torch.nn.functional.normalize(pooled.float()).half().numpy(), strict=True)
            )
        return np.stack([self._embedded[word] for word in words])
