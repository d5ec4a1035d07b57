"""Data with a known truth, to see what a method finds, misses and makes up.

`make` draws any of `SIMULATIONS` by name: the shapes in `GROUPED`, and the families in `STRUCTURELESS`.

>>> from untaught import simulate
>>> simulate.make("rings", 300).to_frame().columns
['x1', 'x2', 'truth']
"""

from untaught.simulate.grouped import arrows
from untaught.simulate.registry import GROUPED, SIMULATIONS, STRUCTURELESS, Simulation, make
from untaught.simulate.scoring import score_methods
from untaught.simulate.simulated import Simulated

__all__ = ["GROUPED", "SIMULATIONS", "STRUCTURELESS", "Simulated", "Simulation", "arrows", "make", "score_methods"]
