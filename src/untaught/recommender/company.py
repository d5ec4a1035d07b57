"""Signals from other people: those with similar traits, friends, and fellow members of a group."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from untaught.core.arrays import Array, Matrix
from untaught.neighbors.distinct import distinct_rows
from untaught.neighbors.nearest import NeighbourIndex
from untaught.neighbors.space import make_space
from untaught.recommender.history import Interactions
from untaught.recommender.signals import Signal, SignalName, scaled_rows

CROWDS = ((25, 4), (150, 2))  # how many similar people to ask, and at most one in how many: all would be popularity


@dataclass(frozen=True)
class Company:
    """Whose choices count for each user: `asked` is users by sets, and `members` is sets by users, both of ones."""

    method: SignalName
    asked: csr_array
    members: csr_array

    def signal(self, history: Interactions) -> Signal:
        """The share of those others, of the ones with a history, who chose each item."""
        is_active = (history.sizes > 0).astype(np.float32)
        crowd = self.asked @ (self.members @ is_active) - self.asked.multiply(self.members.T).sum(axis=1) * is_active
        left = scaled_rows(self.asked, 1 / np.maximum(crowd, 1))
        return Signal(self.method, left, self.members @ history.matrix(), crowd)


def friends_of(users: Array, friends: Array, n_users: int) -> Company:
    """Each link counts both ways."""
    apart = users != friends
    one_way = users[apart]
    other_way = friends[apart]
    links = _ones(np.r_[one_way, other_way], np.r_[other_way, one_way], (n_users, n_users))
    return Company("friends", links, _ones(np.arange(n_users), np.arange(n_users), (n_users, n_users)))


def groups_of(users: Array, groups: Array, n_users: int) -> Company:
    """A user may be in several groups, and one who shares two of them counts twice."""
    asked = _ones(users, groups, (n_users, int(groups.max()) + 1))
    return Company("group", asked, asked.T.tocsr())


def similar_people(traits: Matrix, users: Array, history: Interactions) -> list[Company]:
    """For each size of crowd, the people with a history who are nearest in `traits`, which has a row for `users`.

    People with equal traits are asked all together or not at all.
    """
    distinct = distinct_rows(traits)
    is_active = history.sizes[users] > 0
    sizes = np.bincount(distinct.inverse, is_active)
    profiles = traits[distinct.first]
    known = np.flatnonzero(sizes)
    index = NeighbourIndex(make_space(profiles[known]).keep())
    crowds = [max(min(most, int(is_active.sum()) // one_in), 2) for most, one_in in CROWDS]
    near = known[index.nearest(profiles, min(max(crowds) + 1, len(known))).indices]
    n_nearer = np.cumsum(sizes[near], axis=1) - sizes[near]
    members = _ones(distinct.inverse, users, (len(profiles), history.n_users))
    companies = []
    for crowd in crowds:
        own, ranks = np.nonzero(n_nearer <= crowd)
        asked = members.T.tocsr() @ _ones(own, near[own, ranks], (len(profiles), len(profiles)))
        companies.append(Company("people", asked, members))
    return companies


def _ones(rows: Array, columns: Array, shape: tuple[int, int]) -> csr_array:
    matrix = csr_array((np.ones(len(rows), np.float32), (rows.astype(np.int32), columns.astype(np.int32))), shape)
    matrix.data[:] = 1
    return matrix
