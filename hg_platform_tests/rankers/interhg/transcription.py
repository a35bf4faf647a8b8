"""InterHG's equations as written, with log(1 + P / q) in place of each target P."""

from itertools import combinations

import numpy as np
import torch


def cooccurrences(articles):
    """R, and the target for each of its cells."""
    r = (articles.T @ articles).toarray().astype(float)
    np.fill_diagonal(r, 0)
    p, q = r / r.sum(axis=0).clip(min=1), r.sum(axis=1, keepdims=True).clip(min=1) / r.sum()
    return r, np.log(1 + p / q)


def largest_triples(r, targets, per_bridge):
    """Rows of i, j and k. Equal entries of the tensor are told apart by their targets."""
    triples = []
    for k in range(len(r)):
        entries = [
            (r[i, k] + r[j, k], targets[i, k] + targets[j, k], i, j)
            for i, j in combinations(np.flatnonzero(r[:, k]), 2)
        ]
        triples += [(i, j, k) for *_, i, j in sorted(entries, reverse=True)[:per_bridge]]
    return np.array(triples)


def pmf(r, targets):
    i, k = torch.from_numpy(np.argwhere(r)).T
    wanted = torch.from_numpy(targets)[i, k].float()
    return lambda u: (((u[i] * u[k]).sum(1) - wanted) ** 2).sum()


def tensor(r, targets, triples):
    i, j, k = torch.from_numpy(triples).T
    wanted = (torch.from_numpy(targets)[i, k] + torch.from_numpy(targets)[j, k]).float()
    scale = np.count_nonzero(r) / (2 * len(triples))
    return lambda u: scale * (((u[i] * u[k]).sum(1) + (u[j] * u[k]).sum(1) - wanted) ** 2).sum()


def dictionary_loss(u, d, definitions, tau):
    defining = [u[places[places >= 0]] for places in definitions]
    return sum(
        ((d[t] - rows.T @ (rows @ d[t] / tau).softmax(0)) ** 2).sum() for t, rows in enumerate(defining)
    )


def loss_of_types(u, d, definitions, settings):
    return (
        settings.dictionary_weight * dictionary_loss(u, d, definitions, settings.temperature)
        + settings.orthogonality_weight * ((d @ d.T - torch.eye(len(d))) ** 2).sum()
    )


def loss(reconstruction, u, d, definitions, settings):
    return (
        reconstruction(u) + settings.norm_weight * (u**2).sum() + loss_of_types(u, d, definitions, settings)
    )


def step(reconstruction, u, d, optimisers, definitions, settings):
    """Adam on U, then on D, whose turn leaves out the terms that D does not affect."""
    optimisers[0].zero_grad()
    loss(reconstruction, u, d.detach(), definitions, settings).backward()
    optimisers[0].step()
    optimisers[1].zero_grad()
    loss_of_types(u.detach(), d, definitions, settings).backward()
    optimisers[1].step()


def scores(u, a, bridges, c):
    with_a, with_c = (torch.cosine_similarity(u[bridges], u[end][None]) for end in (a, c))
    smaller = torch.minimum(with_a, with_c)
    return torch.where(smaller > 0, 2 * with_a * with_c / (with_a + with_c), smaller)


def as_rows(triples):
    """The fast model's triples as rows of i, j and k, where k is the concept that both legs have."""
    one, other = np.column_stack(triples.cells.nonzero())[triples.legs]
    k = np.where((one[:, :1] == other).any(axis=1), one[:, 0], one[:, 1])
    return np.column_stack([one.sum(axis=1) - k, other.sum(axis=1) - k, k]).astype(np.int64)
