"""Cut a compound into its parts, by a list of words and how common they are."""

from collections.abc import Mapping

Parts = tuple[tuple[int, int], ...]
"""The offsets of each part, without the letters that link it to the next."""

_SHORTEST_PART = 3
_LONGEST_WORD = 63  # The longest German word that was in real use.
_COST_OF_PART = 20  # Less the bits of its count. No count has as many, so fewer parts cost less.
_SURE_PART = 5  # Letters. So long a word is seldom in another by chance, so what stands beside it need not be known.
_BITS_OF_LISTED = 4  # As for a word that was counted ten times.


class Splitter:
    """``words`` are folded, with a capital for a noun, and each has the number of bits in its count."""

    def __init__(self, words: Mapping[str, int], affixes: Mapping[str, str]) -> None:
        links, endings, short, no_parts, listed = (
            affixes[name].split() for name in ("links", "endings", "short", "no_parts", "nouns")
        )
        words = {**dict.fromkeys(map(str.capitalize, listed), _BITS_OF_LISTED), **words}
        self._bits = {word.lower(): bits for word, bits in words.items()}
        self._others = frozenset(filter(str.islower, words))
        self._no_parts = frozenset(no_parts)
        parts = [word for word in self._bits if len(word) > _SHORTEST_PART and word not in self._no_parts]
        parts += [word for word in short if word in self._bits]
        nouns = [word for word in parts if word not in self._others]
        # Each form, with the word that it is a form of. Later ones win.
        self._heads = {word + ending: word for ending in (*endings, "") for word in nouns}
        self._modifiers = {word + link: word for link in links for word in parts}
        dropped = affixes["dropped"]
        self._modifiers |= {word.removesuffix(dropped): word for word in nouns if len(word) > _SHORTEST_PART + 1}
        self._modifiers |= {word: word for word in parts}

    def split(self, word: str) -> Parts:
        """The smallest parts of a folded word, if it has any."""
        if word in self._others or len(word) > _LONGEST_WORD:
            return ()
        return self._split(word, 0, len(word)) or self._split_half_known(word)

    def _split(self, word: str, start: int, stop: int) -> Parts:
        """The cheapest way to read a stretch as modifiers and then a noun, with each of those split in turn."""
        # A word is not made of rarer ones: "Nachteile" has no "Eile".
        rarest = self._bits.get(self._heads.get(word[start:stop], ""), 0)
        begun: dict[int, tuple[int, Parts]] = {start: (0, ())}
        whole = []
        for at in range(start, stop - _SHORTEST_PART + 1):
            if at not in begun:
                continue
            cost, parts = begun[at]
            if parts and (head := self._heads.get(word[at:stop])) and self._bits[head] >= rarest:
                whole.append((cost + _COST_OF_PART - self._bits[head], (*parts, (at, stop))))
            for end in range(at + _SHORTEST_PART, stop - _SHORTEST_PART + 1):
                if (found := self._modifiers.get(word[at:end])) and self._bits[found] >= rarest:
                    longer = cost + _COST_OF_PART - self._bits[found], (*parts, (at, min(end, at + len(found))))
                    begun[end] = min(begun.get(end, longer), longer)
        return self._refined(word, min(whole)[1]) if whole else ()

    def _split_half_known(self, word: str) -> Parts:
        """Cut a known noun from a word that is in no list, as in "Zorvexskandal"."""
        if word in self._heads:
            return ()
        cuts = range(_SURE_PART, len(word) - _SURE_PART + 1)
        for cut in cuts:
            if len(self._heads.get(word[cut:], "")) > _SURE_PART:
                return self._refined(word, ((0, cut), (cut, len(word))))
        for cut in reversed(cuts):
            found = self._modifiers.get(word[:cut], "")
            if len(found) > _SURE_PART and found not in self._others and word[cut:] not in self._no_parts:
                return self._refined(word, ((0, min(cut, len(found))), (cut, len(word))))
        return ()

    def _refined(self, word: str, parts: Parts) -> Parts:
        return tuple(each for part in parts for each in self._split(word, *part) or [part])
