"""A proof of the good event, from the samples up."""

from pevi import bernstein

from nashcheck.proving import *
from nashcheck.proving.known import exp_of_log, log, log_increases, log_of_two
from nashcheck.proving.lemmas import mean_in_range, root_increases, times

(Step, H), (State, S) = finite("step", "H"), finite("state", "S")
(Action, A), (Sample, N) = finite("action", "A"), finite("sample", "N")
[h], [s, t] = variables("h", Step), variables("s t", State)
[a], [i] = variables("a", Action), variables("i", Sample)
r, P = Symbol("r", (Step, State, Action)), Symbol("P", (Step, State, Action, State))
delta, data = Symbol("δ")(), Dataset(i, h)
D, paid, went = data.D, data.field("paid"), data.field("next", sort=State)
design = data.field("state", sort=State), data.field("action", sort=Action)
tuples = Sampling(data, "tuples", design, {paid: r(h, *design)}, {went == t: P(h, *design, t)})
is_law = (P(h, s, a, t) >= 0) & (Sum(t, P(h, s, a, t)) == 1)
is_bounded = between(0, r(h, s, a), 1) & between(0, paid, 1) & (delta > 0) & (delta < 1)
setting = named("the setting", All([D, h, i, s, a, t], is_law & is_bounded))
cell, odds = Cells(tuples, s, a), 8 * H * S * A / delta
iota, m, r_hat = named("ι", log(odds)), cell.others, cell.average(paid)


def penalty(future):
    return bernstein(sqrt(r_hat * (1 - r_hat)) + sqrt(cell.variance(future)), m, H, iota)


def best_action(V):
    q = r_hat + cell.average(V(h + 1, went)) - penalty(V(h + 1, went))
    return Max(a, where(q >= 0, q, 0))


V = recursion("V̲", [D, h, s], h, best_action)
future = V(h + 1, went)
gamma = named("Γ", penalty(future))
error = cell.mean(paid + future) - r_hat - cell.average(future)
is_good = All([h, s, a], abs(error) <= gamma)
is_likely = statement("good-event", Pr(D, ~is_good) <= delta, [setting, tuples.hypothesis])


@proof(is_likely, controls=[variant("half of δ", Pr(D, ~is_good) <= delta / 2)])
def test_penalty_covers_the_errors():
    """Apply the empirical Bernstein inequality to the reward and to the next value."""
    given, best, bellman = suppose(setting), best_action(V), unfold(V(h, s))
    large = have(iota >= 0.69, have(odds >= 2, given), log_increases(u=2, v=odds), log_of_two)
    rewards = cell.in_range(paid, 0, 1, given)
    steps = Induction(between(0, V(h, s), H - h + 1), on=h, for_all=s)
    ahead = cell.in_range(future, 0, H - h, steps.hypothesis)
    each = have(best.parts[0] <= H - h + 1, rewards, ahead, have(gamma >= 0, large))
    in_range = steps.conclude(bellman, [bellman, extreme(best), each(a=arg(best))])
    later = step("The values are bounded.", have(between(0, V(h + 1, s), H - 1), in_range))

    # The reward and the next value each rarely err, and a reward's variance is at most r̂(1 − r̂).
    squares = cell.averaged(have(paid**2 <= paid, given))
    spread = hence(sqrt(cell.variance(paid)) <= sqrt(r_hat * (1 - r_hat)), squares, root_increases)
    tails = [
        cell.empirical_bernstein(paid, 0, 1, iota, given, large),
        cell.empirical_bernstein(future, 0, H - 1, iota, later, large),
    ]
    # A cell with under two samples needs no luck, since its penalty exceeds H.
    truth = mean_in_range(t, P(h, s, a, t), V(h + 1, t), 0, H - 1, given, later)
    scarce = have(
        implies(cell.count < 2, abs(error) <= gamma),
        large,
        given,
        truth,
        rewards,
        cell.in_range(future, 0, H - 1, later),
        cell.count_is_whole,
    )
    everywhere = likely(is_good, tails, scarce, times(sqrt(2 * iota / m), spread))
    return [step("Add up over the cells.", everywhere), exp_of_log(u=odds), given]
