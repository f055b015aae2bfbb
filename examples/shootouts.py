"""SBMM on the 279 kicks of the World Cup penalty shoot-outs from 1982 to 2018.

The kicks were collected by Pablo Landeros (pablolopez2733/9plus6 on GitHub). Here the nine zones
of the goal are folded into three sides.
"""

import numpy as np

import reference_impl as ref

SIDES = ["left", "centre", "right"]
# A row is the side of the kick, and a column the side of the keeper.
GOALS = np.array([[40, 11, 37], [18, 2, 14], [32, 14, 27]])
KICKS = np.array([[72, 13, 42], [24, 8, 25], [33, 15, 47]])


def shootouts(repeats: int = 1) -> ref.Model:
    """A game of one step and one state. The kicker earns a goal, and the keeper a miss."""
    rewards = np.stack([GOALS, KICKS - GOALS], axis=-1)
    data = ref.from_counts(repeats * KICKS[None, None, ..., None], repeats * rewards[None, None])
    return ref.estimate(data)


def main() -> None:
    plain = ref.sbmm(shootouts(), ref.no_bonus)
    print(f"With no bonus, a kick scores with probability {plain.lower[0, 0]:.5f}.")
    for player, part in zip(["kicker", "keeper"], plain.strategy, strict=True):
        shares = [f"{side} {share:.4f}" for side, share in zip(SIDES, part[0, 0], strict=True)]
        print(f"  {player}: {', '.join(shares)}")

    print("With the paper's bonus at δ = 0.05, these scoring rates would bound it so:")
    for repeats in (1, 10**4, 10**6):
        model, kicks = shootouts(repeats), repeats * KICKS.sum()
        log_cover = ref.log_cover(ref.FULL, model.sizes, kicks, zero_sum=True)
        run = ref.sbmm(model, ref.zero_sum_bonus(log_cover, delta=0.05))
        print(f"  {kicks:>11,} kicks: from {run.lower[0, 0]:.3f} to {run.upper[0, 0]:.3f}")


if __name__ == "__main__":
    main()
