"""Put the parts of patterns together as instructions for the machine."""

from array import array
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from hermes_nlp.facts.machine import BACK, DONE, EDGE, FORK, JUMP, OPERATION_BITS, REFUTE, ROLE, TAKE, Program

_LONGEST_PATTERN = 50_000  # Instructions.
_LONGEST_PROGRAM = 5_000_000


class Fragment(Struct, gc=False):
    code: "array[int]"
    openers: int = 0
    """The set of the symbols that it may pass first."""
    least: int = 0
    most: int = 0
    """How many symbols it passes."""
    roles: tuple[str, ...] = ()


Part = Fragment | int
"""A number is a set of symbols, one of which is passed. Each has a bit; so a negative number has all the later ones."""


def _instruction(operation: int, number: int = 0) -> "array[int]":
    return array("i", (number << OPERATION_BITS | operation,))


START, STOP = Fragment(_instruction(EDGE, -1)), Fragment(_instruction(EDGE, 0))


class Assembler:
    """Raises ``ValueError``, with the cause, for parts that cannot be joined."""

    def __init__(self) -> None:
        self.roles = [""]
        """Their names, by number."""
        self._sets: dict[int, Fragment] = {}
        self._code = array("i")
        self._patterns: list[tuple[int, int, int]] = []
        self._groups: list[tuple[int, int, int]] = []
        self._depth = 0

    def sequence(self, parts: Sequence[Part]) -> Part:
        if len(parts) == 1:
            return parts[0]
        code, openers, least, most, roles = array("i"), 0, 0, 0, tuple[str, ...]()
        for part in map(self._fragment, parts):
            if not least:
                openers |= part.openers
            code += part.code
            least, most, roles = least + part.least, most + part.most, roles + part.roles
            _check_length(code)
        return Fragment(code, openers, least, most, roles)

    def choice(self, parts: Sequence[Part]) -> Part:
        """Single symbols go into one set, which is far quicker, and last, so that the longer phrase wins."""
        singles, options = 0, []
        for part in parts:
            if isinstance(part, int):
                singles |= part
            else:
                options.append(part)
        if not options:
            return singles
        rest = self._fragment(singles) if singles else options.pop()
        for option in reversed(options):
            code = _instruction(FORK, len(option.code) + 1) + option.code + _instruction(JUMP, len(rest.code))
            least, most = min(option.least, rest.least), max(option.most, rest.most)
            rest = Fragment(code + rest.code, option.openers | rest.openers, least, most, option.roles + rest.roles)
            _check_length(rest.code)
        return rest

    def repeat(self, part: Part, least: int, most: int) -> Fragment:
        """As many times as will do."""
        once = self._fragment(part)
        code = once.code * least
        for left in range(most - least, 0, -1):
            code += _instruction(FORK, left * (len(once.code) + 1) - 1) + once.code
        _check_length(code)
        return Fragment(code, once.openers, once.least * least, once.most * most, once.roles)

    def unless(self, part: Part, is_behind: bool) -> Fragment:
        """Fails if the part comes next, or came just before. It passes nothing."""
        refused = self._fragment(part)
        if is_behind and refused.least != refused.most:
            raise ValueError("what follows ~ must have a fixed length")
        code = _instruction(BACK, refused.most) + refused.code if is_behind else refused.code
        return Fragment(_instruction(FORK, len(code) + 1) + code + _instruction(REFUTE))

    def role(self, name: str, part: Part) -> Fragment:
        if name not in self.roles:
            self.roles.append(name)
        inner, mark = self._fragment(part), _instruction(ROLE, self.roles.index(name))
        return Fragment(mark + inner.code + mark, inner.openers, inner.least, inner.most, (name, *inner.roles))

    def add_group(self, patterns: Sequence[Part], wakes: Sequence[int] = ()) -> tuple[int, range]:
        """Return the number of the group, and those of its patterns. ``wakes`` may give a group for each."""
        numbers, openers = range(len(self._patterns), len(self._patterns) + len(patterns)), 0
        for pattern, woken in zip(map(self._fragment, patterns), wakes or [-1] * len(patterns), strict=True):
            if not pattern.least:
                raise ValueError("a pattern needs at least one part that is not optional")
            if len(set(pattern.roles)) < len(pattern.roles):
                raise ValueError("a pattern names a role twice")
            if len(self._code) > _LONGEST_PROGRAM:
                raise ValueError("the patterns are too many or too long")
            self._patterns.append((len(self._code), self._set_number(pattern.openers), woken))
            self._code += pattern.code + _instruction(DONE)
            self._depth = max(self._depth, len(pattern.code))
            openers |= pattern.openers
        self._groups.append((numbers.start, numbers.stop, self._set_number(openers)))
        return len(self._groups) - 1, numbers

    def program(self, symbols: int) -> Program:
        width = symbols // 8 + 1
        rows = bytearray().join((members & (1 << 8 * width) - 1).to_bytes(width, "little") for members in self._sets)
        sets = np.frombuffer(rows, np.uint8).reshape(-1, width)
        patterns, groups = np.array(self._patterns, np.int32), np.array(self._groups, np.int32)
        return Program(np.array(self._code, np.int32), sets, patterns, groups, self._depth)

    def _fragment(self, part: Part) -> Fragment:
        if not isinstance(part, int):
            return part
        if (fragment := self._sets.get(part)) is None:
            fragment = self._sets[part] = Fragment(_instruction(TAKE, len(self._sets)), part, 1, 1)
        return fragment

    def _set_number(self, members: int) -> int:
        return self._fragment(members).code[0] >> OPERATION_BITS


def _check_length(code: "array[int]") -> None:
    if len(code) > _LONGEST_PATTERN:
        raise ValueError("a pattern is too long once its phrases and repeats are written out")
