"""OpenSpiel's simultaneous-move games as tables.

A *position* is a node of OpenSpiel's tree at which the players choose. Positions that print alike
are one state. A *turn* is what each legal joint action does from a position, once chance has moved.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from nashcheck.games.standard import StandardGame, require_size
from reference_impl import Array, InputError

PREFIX = "openspiel:"
START = "start"
FINISHED = "finished"

MOST_CELLS = 1_000_000
"""The limit on steps × states × joint actions. OpenSpiel plays out each that can be reached."""

CHECKED_CELLS = 50_000
CHECKED_EPISODES = 200
"""The most cells and episodes that are replayed at random, to test that states are Markov."""

Node = Any
"""A `pyspiel.State`."""


@dataclass(frozen=True, eq=False)
class Turn:
    """For each of L legal joint actions, the mean `payoffs` [L, m] and the next states' chances.

    Where nobody chooses, L is 1 and each player's list of `legal` actions is empty. `history` has
    OpenSpiel's numbers for the actions and chance moves that led to the position.
    """

    history: list[int]
    legal: list[list[int]]
    payoffs: Array
    moves: list[dict[str, float]]


def open_spiel(game: Any) -> StandardGame:
    """Return one of OpenSpiel's simultaneous-move games as a Markov game.

    Args:
        game: A `pyspiel.Game`, or the text that `pyspiel.load_game` takes.

    Raises:
        InputError: If OpenSpiel cannot load or play it, it is too large, or it is no Markov game.
    """
    try:
        tree = Tree(_load(game), PREFIX + str(game))
        tree.explore()
        tree.replay()
    except InputError:
        raise
    except Exception as error:  # OpenSpiel's C++ errors arrive under many of Python's types
        raise InputError(
            f"OpenSpiel cannot load or play {game!r}; check the game's parameters. "
            f"It says: {error} ({type(error).__name__})"
        ) from error
    return tree.tables()


def label_of(node: Node) -> str:
    """The name of a node's state: `start`, `finished`, or OpenSpiel's own text on one line."""
    if node.is_terminal():
        return FINISHED
    if node.is_initial_state() and (
        node.is_chance_node() or node.get_game().max_game_length() == 1
    ):
        return START
    return _one_line(str(node))


class Tree:
    """Walks an OpenSpiel game, and gathers its states, actions and turns."""

    def __init__(self, source: Any, name: str) -> None:
        self.source = source
        self.name = name
        self.turns: dict[str, Turn] = {}  # each state's turn, at the first step that reached it
        self.steps: list[dict[str, Turn]] = []  # the turns of each step, by state
        self.actions: list[dict[int, str]] = [{} for _ in range(source.num_players())]

    def explore(self) -> None:
        """Play every turn, step by step, from one position for each state."""
        first = self.source.new_initial_state()
        layer = {label_of(first): first}
        states = {*layer}
        horizon = 1
        while layer:
            if any(earlier.keys() <= layer.keys() for earlier in self.steps):
                horizon = self.source.max_game_length()  # play can go round for as long as it may
            horizon = max(horizon, len(self.steps) + 1)
            turns = {}
            following: dict[str, Node] = {}
            for state, position in layer.items():
                self._name_actions(position)
                self._require_size(horizon, len(states))
                turns[state], reached = _play(position)
                following.update(reached)
                states.update(label for label, _ in reached)
            for state, turn in turns.items():
                self._require_same(state, self.turns.setdefault(state, turn), turn, not following)
            self.steps.append(turns)
            layer = following

    def replay(self) -> None:
        """Reach states by other histories, and refuse a game whose text hides what matters."""
        horizon = len(self.steps)
        episodes = min(CHECKED_CELLS // (horizon * self._joint_actions) + 1, CHECKED_EPISODES)
        rng = np.random.default_rng(0)
        for _ in range(episodes if horizon > 1 else 0):
            position = self.source.new_initial_state()
            for step, turns in enumerate(self.steps):
                state = label_of(position)
                turn, reached = _play(position)
                self._require_same(state, self.turns[state], turn, step == horizon - 1)
                self._require_same_payoffs(state, turns[state], turn)
                if not reached:
                    break
                _, position = reached[rng.integers(len(reached))]

    def tables(self) -> StandardGame:
        """Return the game that was found. Its steps share their transitions, but not payoffs."""
        if not all(self.actions):
            raise InputError(f"{self.name} ends before its players move")
        horizon = len(self.steps)
        labels = [*self.turns, FINISHED] if horizon > 1 else [*self.turns]
        states = {FINISHED: 0} | {label: state for state, label in enumerate(labels)}
        payoffs = np.zeros((horizon, len(labels), self._joint_actions, len(self.actions)))
        transitions = np.zeros((len(labels), self._joint_actions, len(labels)))
        transitions[-1, :, -1] = 1
        for state, (label, turn) in enumerate(self.turns.items()):
            chances = np.zeros((len(turn.moves), len(labels)))
            for row, moves in zip(chances, turn.moves, strict=True):
                row[[states[one] for one in moves]] = [*moves.values()]
            transitions[state] = self._with_illegal(turn, chances)
            by_step = np.stack([step.get(label, turn).payoffs for step in self.steps], axis=1)
            payoffs[:, state] = self._with_illegal(turn, by_step).swapaxes(0, 1)
        return StandardGame.of(
            self.name, payoffs, transitions, labels, [*map(_labels, self.actions)]
        )

    def _with_illegal(self, turn: Turn, table: Array) -> Array:
        """Extend a table over legal joint actions [L, ...] to all of them [J, ...].

        An illegal action stands for a legal one, drawn uniformly.
        """
        by_player = table.reshape(*(len(legal) or 1 for legal in turn.legal), *table.shape[1:])
        for j, (legal, actions) in enumerate(zip(turn.legal, self.actions, strict=True)):
            with_mean = np.concatenate([by_player, by_player.mean(j, keepdims=True)], axis=j)
            by_player = with_mean.take(
                [legal.index(a) if a in legal else -1 for a in sorted(actions)], j
            )
        return by_player.reshape(-1, *table.shape[1:])

    @property
    def _joint_actions(self) -> int:
        return math.prod(len(actions) or 1 for actions in self.actions)

    def _name_actions(self, position: Node) -> None:
        for player, legal in enumerate(_legal(position)):
            for action in set(legal).difference(self.actions[player]):
                self.actions[player][action] = position.action_to_string(player, action)

    def _require_size(self, horizon: int, states: int) -> None:
        require_size(self.name, horizon, states, self._joint_actions, MOST_CELLS)

    def _require_same(self, state: str, known: Turn, turn: Turn, is_last: bool) -> None:
        """Refuse turns with other legal actions or, before the last step, other next states."""
        if turn.legal != known.legal:
            raise self._not_markov(state, known, turn, "their legal actions differ")
        for index, same in enumerate(map(_close, turn.moves, known.moves)):
            if not (same or is_last):
                difference = f"{self._joint_action(turn, index)} leads on differently from each"
                raise self._not_markov(state, known, turn, difference)

    def _require_same_payoffs(self, state: str, known: Turn, turn: Turn) -> None:
        """Refuse two turns of one step that pay differently."""
        same = np.isclose(turn.payoffs, known.payoffs, rtol=1e-9, atol=1e-9).all(-1)
        if not same.all():
            index = int(same.argmin())
            first, second = (one.payoffs[index].round(9).tolist() for one in (known, turn))
            difference = f"{self._joint_action(turn, index)} pays {first} and {second}"
            raise self._not_markov(state, known, turn, difference)

    def _joint_action(self, turn: Turn, index: int) -> str:
        """The names of the actions in one of a turn's legal joint actions."""
        named = [
            [self.actions[j][a] for a in legal] or ["none"] for j, legal in enumerate(turn.legal)
        ]
        return f"the joint action ({', '.join(list(product(*named))[index])})"

    def _not_markov(self, state: str, known: Turn, turn: Turn, difference: str) -> InputError:
        return InputError(
            f"{self.name} cannot be loaded: the positions after the histories {known.history} and "
            f"{turn.history} print alike, as {state!r}, but {difference}. So the game remembers "
            "something that its text leaves out, and that text is not a Markov state"
        )


def _load(game: Any) -> Any:
    """Return the `pyspiel.Game`, or raise if it is of a kind that a Markov game cannot hold."""
    try:
        import pyspiel
    except ImportError:
        raise InputError(
            "OpenSpiel is not installed. Install nashcheck with its extra: nashcheck[openspiel]"
        ) from None
    if not isinstance(game, pyspiel.Game):
        kinds = pyspiel.registered_games()
        if str(game).partition("(")[0] not in {kind.short_name for kind in kinds}:
            fit = ", ".join(kind.short_name for kind in kinds if not _obstacle(kind))
            raise InputError(
                f"OpenSpiel has no game {game!r}. Those with simultaneous moves: {fit}"
            )
        game = pyspiel.load_game(game)
    if obstacle := _obstacle(game.get_type()):
        raise InputError(f"OpenSpiel's {game.get_type().short_name} cannot be loaded: {obstacle}")
    return game


def _obstacle(kind: Any) -> str | None:
    """Say why games of this OpenSpiel type are not Markov games, or return None if they may be."""
    if kind.dynamics.name != "SIMULTANEOUS":
        return "its players do not move simultaneously"
    if kind.information.name == "IMPERFECT_INFORMATION":
        return "its players do not see the whole state, as they do in a Markov game"
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        return "it does not give the probabilities of its chance moves"
    return None


def _legal(position: Node) -> list[list[int]]:
    players = range(position.num_players())
    if position.is_chance_node():
        return [[] for _ in players]
    legal = [position.legal_actions(player) for player in players]
    if not all(legal):
        raise InputError(f"not every player has a move in the position {label_of(position)!r}")
    return legal


def _play(position: Node) -> tuple[Turn, list[tuple[str, Node]]]:
    """A position's turn, and each position that it can lead to, with its state."""
    legal = _legal(position)
    before = position.returns()
    payoffs = []
    moves = []
    reached = []
    for chosen in _after_actions(position, legal):
        paid = [0.0] * len(legal)
        chances: dict[str, float] = defaultdict(float)
        for chance, node in _after_chance(chosen, 1.0):
            state = label_of(node)
            chances[state] += chance
            if state != FINISHED:
                reached.append((state, node))
            for player, earned in enumerate(node.returns()):
                paid[player] += chance * (earned - before[player])
        payoffs.append(paid)
        moves.append(chances)
    return Turn(position.history(), legal, np.array(payoffs), moves), reached


def _after_actions(position: Node, legal: list[list[int]]) -> Iterator[Node]:
    if position.is_chance_node():
        yield position
    for actions in product(*legal):
        node = position.clone()
        node.apply_actions(actions)
        yield node


def _after_chance(node: Node, chance: float) -> Iterator[tuple[float, Node]]:
    if not node.is_chance_node():
        yield chance, node
        return
    for outcome, probability in node.chance_outcomes():
        if probability > 0:
            yield from _after_chance(node.child(outcome), chance * probability)


def _close(first: dict[str, float], second: dict[str, float]) -> bool:
    return first.keys() == second.keys() and all(math.isclose(first[s], second[s]) for s in first)


def _labels(actions: dict[int, str]) -> list[str]:
    """Name one player's actions as OpenSpiel does, and add their numbers if two names are equal."""
    names = {a: _one_line(re.sub(r"^\[P\d+\]", "", actions[a])) for a in sorted(actions)}
    if len(set(names.values()) - {""}) == len(names):
        return [*names.values()]
    return [f"{action} {name}".strip() for action, name in names.items()]


def _one_line(text: str) -> str:
    return " / ".join(" ".join(line.split()) for line in text.strip().splitlines())
