"""What modularity chance gives: that of networks with the same degrees, and links otherwise at random."""

from dataclasses import dataclass, replace

import numpy as np

from untaught.core.arrays import Vector
from untaught.core.seeds import Seed, generator
from untaught.network.leiden import quick_modularity
from untaught.network.links import Network
from untaught.network.repeats import n_repeats, repeat
from untaught.network.rewiring import Activities, rewired

FEWEST_REWIRINGS = 4
MOST_REWIRINGS = 60
LEAST_DEVIATIONS = 3.5
LEAST_LEAD = 0.015  # in a large network the scatter is next to nothing, and a lead this small is of no use


@dataclass(frozen=True)
class NullModularity:
    """The modularity that one pass of Leiden finds in each rewired network."""

    modularities: Vector

    def is_beaten_by(self, modularity: float) -> bool:
        """Whether a modularity from as much searching is above every rewiring's, and well clear of their scatter."""
        least_lead = max(LEAST_DEVIATIONS * self.modularities.std(ddof=1), LEAST_LEAD)
        return bool(modularity > max(self.modularities.mean() + least_lead, self.modularities.max()))


def chance_modularity(network: Network, resolution: float = 1.0, seed: Seed = 0) -> NullModularity:
    """Rewire the network several times, and search each for communities."""
    activities = Activities.of(network) if np.ptp(network.weights) else None

    def once(random: np.random.Generator) -> float:
        other = rewired(network, random)
        if activities:
            other = replace(other, weights=activities.shuffled_weights(network, other, random))
        return quick_modularity(other, random, resolution)

    n = n_repeats(network, FEWEST_REWIRINGS, MOST_REWIRINGS)
    return NullModularity(np.array(repeat(once, n, generator(seed), network, "Rewiring")))
