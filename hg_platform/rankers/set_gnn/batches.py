"""Two layouts for a batch of sets, neither with padding. `terms` are rows of a table of term vectors."""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Ragged:
    """Sets of any sizes, one after another."""

    terms: Tensor
    owners: Tensor
    count: int

    def total(self, members: Tensor) -> Tensor:
        return members.new_zeros(self.count, members.shape[-1]).index_add_(0, self.owners, members)

    def spread(self, sets: Tensor) -> Tensor:
        return sets.index_select(0, self.owners)

    def softmax(self, logits: Tensor) -> Tensor:
        peaks = logits.new_full((self.count, 1), -torch.inf)
        peaks.scatter_reduce_(0, self.owners[:, None], logits.detach(), "amax")
        raised = (logits - self.spread(peaks)).exp()
        return raised / self.spread(self.total(raised))


@dataclass(frozen=True)
class Grid:
    """Sets of one size, a column each."""

    terms: Tensor

    def total(self, members: Tensor) -> Tensor:
        return members.sum(0)

    def spread(self, sets: Tensor) -> Tensor:
        return sets

    def softmax(self, logits: Tensor) -> Tensor:
        return logits.softmax(0)


Batch = Ragged | Grid
