"""Solvers for x = b + Fx, where F holds the transition probabilities of an absorbing Markov chain.

`absorbing_chain` selects among the other modules by the size, structure and conditioning of the system.
"""

from collections.abc import Callable

from sim.common.arrays import FloatArray

# (right-hand sides [system, state], whether to transpose F) -> solutions. It may overwrite its input.
type Solver = Callable[[FloatArray, bool], FloatArray]
