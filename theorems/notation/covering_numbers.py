"""The covering numbers of Definition 1 (Cui & Du), for a list of strategies and the full class."""

import reference_impl as ref
from nashcheck.proving import (
    All,
    Product,
    Sort,
    Sum,
    Term,
    Tuples,
    define,
    defined,
    finite,
    implies,
    named,
    symbol,
    variables,
    where,
)
from nashcheck.proving.known import log, whole
from nashcheck.proving.lemmas import indicator

from .covering import eps
from .games import H, S, Strategy, at, h, s
from .grids import rounding_up
from .mixes import A, A_max, e, j, weight_of
from .worlds import HashableStrategy, World


def log_cover(points: Term) -> Term:
    """log N(Π) = log Σ_{h,s} Π_j points, where player j's net in (h, s) has this many points."""
    return log(Sum([h, s], Product(j, points)))


# A class that is a list, in which each Π_{h,j}(s) is its own net

Member, class_size = finite("member of the list", "|Π|", lambda world: len(world.members))
number, earlier = variables("number earlier", Member)


@symbol("listed", Member, sort=Strategy)
def listed(world: World, number: int) -> HashableStrategy:
    """The member of the class that has this place in the list."""
    members = ref.Finite(world.members).members(world.sizes)
    return HashableStrategy.of([part[number - 1] for part in members])


_one, _other = (weight_of(at(listed(place), h, s), j, e) for place in (number, earlier))
is_new = All(earlier, implies(earlier < number, ~All(e, _one == _other)))
"""No earlier member gives player j the same mix in (h, s) as this member does."""

options = define("options", [j, h, s], Sum(number, indicator(is_new)))(j, h, s)
"""|Π_{h,j}(s)|: how many different mixes the members give player j in (h, s)."""


@defined("log N(list)", [], log_cover(options))
def _list_cover(world: World) -> float:
    """The log covering number of the list."""
    return ref.Finite(world.members).log_size(world.sizes, world.resolution)


list_cover = _list_cover()

# A net of player j's simplex. A word gives each of their actions a digit from 1 to K = ⌈A_j/ε⌉,
# and stands for the mix that plays it with (digit − 1)/K and an even share of what is left.


@symbol("ε")
def _resolution(world: World) -> float:
    """Any resolution of a net. Worlds take 1, at which a net is small enough to list."""
    return 1


resolution = _resolution()
most_digits = whole(A_max / resolution + 1)
Digit = Sort("digit", size=most_digits)
[digit] = variables("digit", Digit)
ceiling, ceiling_is = rounding_up(digit)

Words = Tuples("word", "digit", ("words", None), e, digit, most_digits)
[word] = variables("word", Words.sort)

levels = named("K", ceiling(A(j) / resolution))
choices = where(e <= A(j), levels, 1)  # an action that player j lacks has only the digit 1
in_net = named("in net", Product(e, indicator(Words.entry(word, e) <= choices)))
"""It is 1 for a word of player j's net, and 0 for any other."""

net_size = named("net size", Sum(word, in_net))
low = (Words.entry(word, e) - 1) / levels
net_mix = named("net mix", low + indicator(e <= A(j)) * (1 - Sum(e, low)) / A(j))


def net_bound(spacing: Term) -> Term:
    """The logarithm of (3 A_j/ε)^A_j, where ε is `spacing`."""
    return A(j) * log(3 * A(j) / spacing)


@defined("FULL.log_size", [eps], log(S * H) + Sum(j, net_bound(eps)))
def full_formula(world: World, eps: float) -> float | None:
    """The log covering number that the reference takes for the full class."""
    return ref.FULL.log_size(world.sizes, eps) if eps > 0 else None
