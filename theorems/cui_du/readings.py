"""Eq. 4 and 13 can be read in two ways, and evidence against the paper must survive both.

They print the term √ι/n under the root. The proofs treat it as outside, and so does the reference.
"""

import numpy as np

from reference_impl import Cone, Margin


def both_readings(bonus):
    """The bonus as the reference reads it, H √(W L ι) + √ι/n, and as printed, H √(W L ι + √ι/n).

    The second is computed correctly only for pure strategies, where Σ π(a)² = 1.
    """

    def under_the_root(backup):
        outside = bonus(backup)
        cone = outside.width
        assert isinstance(cone, Cone)
        quadratic = cone.quadratic + backup.model.sizes.horizon**2 * cone.linear
        return Margin(Cone(quadratic, np.zeros_like(quadratic)), outside.unseen)

    return bonus, under_the_root
