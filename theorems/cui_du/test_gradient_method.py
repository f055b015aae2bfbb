"""The number of gradient steps as first stated, G/ε², is too few. It must be G²/ε²."""

import math

import reference_impl as ref
from nashcheck.checking import as_printed, at_most, refutation
from nashcheck.checking.cases import DELTA
from nashcheck.checking.scenarios import noiseless_model


@refutation("cd-pgd-iterations")
def test_too_few_gradient_steps(samples, eps_opt):
    """Section 3.1's G/ε² gradient steps leave an error above ε, while G²/ε² steps do not.

    G is the Lipschitz constant. The textbook method runs on the mix (t, 1 − t) of actions that pay
    1 and 0, so the value is t less the bonus, and the best t is 1.
    """
    model = noiseless_model(ref.matrix_game([[1], [0]]), samples / 2)
    log_cover = ref.log_cover(ref.FULL, model.sizes, samples, zero_sum=True)
    iota = float(ref.zero_sum_iota(model, DELTA))
    lipschitz = 1 + math.sqrt(log_cover * iota)
    weight = log_cover * iota * 2 / samples

    def error_after(steps, under_the_root=0):
        def bonus(t):  # less a constant, if √ι/n stands outside the root
            return math.sqrt(weight * (t**2 + (1 - t) ** 2) + under_the_root)

        step_size = math.sqrt(0.5) / (lipschitz * math.sqrt(steps))
        t, total = 0.5, 0
        for _ in range(steps):
            total += t
            t = min(1, t + step_size * (1 - weight * (2 * t - 1) / bonus(t)) / 2)
        mean = total / steps
        return (1 - bonus(1)) - (mean - bonus(mean))

    printed = math.ceil(lipschitz / eps_opt**2)
    errors = error_after(printed), error_after(printed, math.sqrt(iota) / samples)
    yield as_printed(at_most(min(errors), eps_opt))
    yield at_most(error_after(math.ceil(lipschitz**2 / eps_opt**2)), eps_opt)
