"""OpenSpiel's simultaneous-move games as Markov games, and strategies as OpenSpiel policies.

Positions that print alike at one step are one state. An illegal action acts as the player's first
legal one, which adds no option. A finished game waits in a state of its own and pays nothing.
"""

import itertools
from dataclasses import dataclass

import numpy as np
import pyspiel

import reference_impl as ref

GAMES = {
    "goofspiel-3": "goofspiel(num_cards=3,points_order=descending)",
    "goofspiel-4": "goofspiel(num_cards=4,points_order=descending)",
    "oshi_zumo-4": "oshi_zumo(coins=4,size=1,min_bid=1)",
    "oshi_zumo-6": "oshi_zumo(coins=6,size=2,min_bid=1)",
    "blotto-5": "blotto(coins=5,fields=3)",
}
FINISHED = None


@dataclass(frozen=True)
class Converted:
    """`game` is `source` with its payoffs divided by `scale`, and shifted into [0, 1].

    `turn_based` is the form that `pyspiel.nash_conv` takes, and `layers[h]` numbers the positions.
    """

    source: pyspiel.Game
    turn_based: pyspiel.Game
    game: ref.Game
    scale: float
    layers: list[dict]

    def policy(self, strategy):
        """The strategy as a policy of `turn_based`."""
        table = {}

        def visit(step, position, in_turns):
            if position.is_terminal():
                return
            state, movers = self.layers[step][name_of(position)], [([], in_turns)]
            for player, part in enumerate(strategy):
                legal, mix = position.legal_actions(player), part[step, state]
                mass = np.bincount(played(position, player), mix, len(mix)).clip(0, 1)
                for _, mover in movers:
                    table[mover.information_state_string(player)] = [(a, mass[a]) for a in legal]
                movers = [([*past, a], mover.child(a)) for past, mover in movers for a in legal]
            for actions, following in movers:
                visit(step + 1, after(position, actions), following)

        visit(0, self.source.new_initial_state(), self.turn_based.new_initial_state())
        return pyspiel.TabularPolicy(table)


def convert(name):
    """The game that `GAMES` calls `name`. It must have no chance moves."""
    source = pyspiel.load_game(GAMES[name])
    first = source.new_initial_state()
    players, actions = source.num_players(), source.num_distinct_actions()
    layers, moves, positions = [], [], {name_of(first): first}
    while set(positions) != {FINISHED}:
        layers.append({key: state for state, key in enumerate(positions)})
        moves.append(
            [list(outcomes(position, players, actions)) for position in positions.values()]
        )
        positions = {name_of(one): one for row in moves[-1] for _, one in row}

    sizes = ref.Sizes(len(layers), max(map(len, layers)), (actions,) * players)
    payoffs, successors = np.zeros((*sizes.cells, players)), np.zeros(sizes.cells, dtype=int)
    for h, (rows, following) in enumerate(zip(moves, [*layers[1:], {FINISHED: 0}], strict=True)):
        for s, row in enumerate(rows):
            payoffs[h, s] = [payoff for payoff, _ in row]
            successors[h, s] = [following[name_of(one)] for _, one in row]
    scale = source.max_utility() - source.min_utility()
    rewards = (payoffs - source.min_utility()) / scale
    game = ref.Game(sizes, rewards, np.eye(sizes.states)[successors])
    return Converted(source, pyspiel.convert_to_turn_based(source), game, scale, layers)


def name_of(position):
    return FINISHED if position.is_terminal() else str(position)


def played(position, player):
    """The legal action that each of the player's actions stands for."""
    legal = position.legal_actions(player)
    return [a if a in legal else legal[0] for a in range(position.num_distinct_actions())]


def after(position, actions):
    following = position.clone()
    following.apply_actions(list(actions))
    return following


def outcomes(position, players, actions):
    """The payoffs and the next position of each joint action."""
    if position.is_terminal():
        yield from [([0] * players, position)] * actions**players
        return
    for joint in itertools.product(*(played(position, player) for player in range(players))):
        following = after(position, joint)
        yield np.subtract(following.returns(), position.returns()), following
