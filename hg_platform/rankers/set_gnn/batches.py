"""Sets of any sizes, one after another, with no padding."""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Batch:
    terms: Tensor
    """Each member's row in a table of embeddings."""
    owners: Tensor
    """Each member's set."""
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
