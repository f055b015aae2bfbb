"""Gambit's normal-form files, in both the payoff and the outcome form."""

import math
import re

import numpy as np

from nashcheck.logs.reading.labels import ONLY_STATE, Labels, clean, listing
from nashcheck.logs.reading.limits import MOST_PAYOFFS, require_players
from reference_impl import Array, InputError

TOKEN = re.compile(r'"(?>(?:[^"\\]++|\\.)*)"|[{}"]|[^\s{}",]+', re.DOTALL)


class Tokens:
    """Quoted texts, braces and words, read from the front. Commas count as spaces."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.later = TOKEN.finditer(text)
        self.next = next(self.later, None)

    def peek(self) -> str:
        return self.next[0] if self.next else ""

    def pop(self) -> str:
        token = self.peek()
        self.next = next(self.later, None)
        return token

    def take(self, pattern: str, what: str) -> str:
        if not re.fullmatch(pattern, self.peek(), re.DOTALL | re.IGNORECASE):
            raise self.expected(what)
        return self.pop()

    def skip(self, token: str) -> bool:
        """Pass over `token` if it comes next."""
        return self.peek() == token and bool(self.pop())

    def texts(self) -> list[str]:
        """All the quoted texts that come next."""
        found = []
        while self.peek().startswith('"'):
            found.append(re.sub(r'\\(["\\])', r"\1", self.take('".*"', "a closing quote")[1:-1]))
        return found

    def list_of_texts(self) -> list[str]:
        self.take("{", "'{'")
        found = self.texts()
        self.take("}", "a name in quotes or '}'")
        return found

    def number(self) -> float:
        top, _, bottom = self.peek().partition("/")
        try:
            value = float(top) / float(bottom or 1)
        except (ValueError, ZeroDivisionError):
            value = math.nan
        if not math.isfinite(value):
            raise self.expected("a payoff")
        self.pop()
        return value

    def expected(self, what: str) -> InputError:
        if not self.next:
            return InputError(f"the .nfg file ends where {what} is expected")
        line = self.text.count("\n", 0, self.next.start()) + 1
        found = listing([self.peek()])
        return InputError(f"line {line} of the .nfg file has {found} where {what} is expected")


def parse_nfg(text: str) -> tuple[Array, Labels]:
    """Payoffs [A_1, ..., A_m, m], and the names of the players and their actions."""
    tokens = Tokens(text)
    for pattern, what in (("NFG", "'NFG'"), ("1", "the version 1"), ("[RD]", "'R' or 'D'")):
        tokens.take(pattern, what)
    tokens.texts()  # the title
    player_names = tokens.list_of_texts()
    players = len(player_names)
    require_players(players)
    tokens.take("{", "'{'")
    names, sizes = [], []
    for _ in range(players):
        named = tokens.peek() == "{"
        names.append(tokens.list_of_texts() if named else [])
        sizes.append(
            len(names[-1]) if named else int(tokens.take(r"\d{1,9}", "a player's actions"))
        )
    tokens.take("}", "'}'")
    if min(sizes, default=0) == 0:
        raise InputError("the .nfg file has no players, or a player with no actions")
    tokens.texts()  # the comment

    cells = math.prod(sizes)
    _require_payoffs(cells * players)
    if tokens.skip("{"):
        outcomes = _outcomes(tokens, players)
        chosen = (_outcome_number(tokens, len(outcomes)) for _ in range(cells))
        payoffs = outcomes[np.fromiter(chosen, int)]
    else:
        payoffs = np.fromiter((tokens.number() for _ in range(cells * players)), float)
    if tokens.peek():
        raise tokens.expected("the end of the file")
    # The first player's action varies fastest.
    table = payoffs.reshape(cells, players).reshape((*sizes, players), order="F")
    actions = [_labels(own, size) for own, size in zip(names, sizes, strict=True)]
    return table, Labels(1, [ONLY_STATE], actions, _labels(player_names, players))


def _require_payoffs(payoffs: int) -> None:
    if payoffs > MOST_PAYOFFS:
        raise InputError(f"the .nfg file is too large: the limit is {MOST_PAYOFFS:,} payoffs")


def _outcomes(tokens: Tokens, players: int) -> Array:
    """Outcome 0, which pays nothing, and then those of the file: [outcomes, m]."""
    payoffs = [0.0] * players
    while not tokens.skip("}"):
        tokens.take("{", "an outcome")
        tokens.texts()
        payoffs += [tokens.number() for _ in range(players)]
        tokens.take("}", f"'}}', after {players} payoffs,")
        _require_payoffs(len(payoffs) - players)
    return np.reshape(payoffs, (-1, players))


def _outcome_number(tokens: Tokens, outcomes: int) -> int:
    token = tokens.peek()
    if not (token.isdecimal() and len(token) < 10 and int(token) < outcomes):
        raise tokens.expected(f"an outcome from 0 to {outcomes - 1}")
    return int(tokens.pop())


def _labels(names: list[str], size: int) -> list[str]:
    """The file's names if they all differ, and otherwise 1, 2, ... as in Gambit."""
    labels = [clean(name) for name in names]
    return labels if len(set(labels) - {""}) == size else [str(a + 1) for a in range(size)]
