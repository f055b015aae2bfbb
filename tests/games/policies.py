"""Our strategies as OpenSpiel's policies."""

from itertools import product

import pyspiel

from nashcheck.games.spiel import label_of


def policy_of(strategy, game, source):
    """The strategy for `game`, as a policy of the turn-based form of the OpenSpiel `source`."""
    table = {}

    def mix_of(player, step, position):
        """The mass of the illegal actions is shared among the legal ones."""
        mix = dict(
            zip(game.actions[player], strategy[player][step, state_of(position)], strict=True)
        )
        legal = position.legal_actions(player)
        names = [position.action_to_string(player, a).removeprefix(f"[P{player}]") for a in legal]
        spare = (1 - sum(mix[name] for name in names)) / len(legal)
        return [
            (a, min(max(mix[name] + spare, 0), 1)) for a, name in zip(legal, names, strict=True)
        ]

    def state_of(position):
        return game.states.index(label_of(position))

    def visit(step, position, in_turns):
        if position.is_chance_node():
            for outcome, _ in position.chance_outcomes():
                visit(step, position.child(outcome), in_turns.child(outcome))
        elif not position.is_terminal():
            mixes = [mix_of(j, step, position) for j in range(len(strategy))]
            for actions in product(*map(dict, mixes)):
                mover = in_turns
                for player, action in enumerate(actions):
                    table[mover.information_state_string(player)] = mixes[player]
                    mover = mover.child(action)
                following = position.clone()
                following.apply_actions(actions)
                visit(step + 1, following, mover)

    first = source.new_initial_state()
    turn_based = pyspiel.convert_to_turn_based(source)
    visit(int(first.is_chance_node()), first, turn_based.new_initial_state())
    return pyspiel.TabularPolicy(table)
