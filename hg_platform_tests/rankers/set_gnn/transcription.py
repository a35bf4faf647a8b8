"""The set GNN's equations as the paper writes them, on batches of sets padded to one size."""

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from hg_platform.rankers.set_gnn.network import Network


def network_of(model):
    network = Network(len(model.vocabulary), model.settings)
    network.load_state_dict({name: torch.tensor(array) for name, array in model.arrays.items()})
    return network


def mlp(layers, x):
    return torch.relu(torch.relu(x @ layers.first.T) @ layers.second.T)


def scores(network, sets):
    """Only the network's weights and settings are used. `sets` is a matrix padded with -1."""
    present = (sets >= 0)[..., None]
    v = mlp(network.term_start, network.embeddings[sets])
    g = mlp(network.set_start, torch.full((len(sets), 1), 0.5, dtype=v.dtype))
    for _ in range(network.settings.rounds):
        match network.settings.pooling:
            case "sum":
                shares = present
            case "mean":
                shares = present.to(v.dtype) / present.sum(1, keepdim=True)
            case "attention":
                shares = (v @ network.query.T).masked_fill(~present, -torch.inf).softmax(1)
        g = mlp(network.set_update, torch.cat([g, (shares * v).sum(1)], dim=1))
        v = mlp(network.term_update, torch.cat([g[:, None].expand_as(v), v], dim=2))
    return torch.tanh(torch.relu(g @ network.readout.first.T) @ network.readout.second.T).norm(dim=1)


def padded(sets):
    return pad_sequence([torch.tensor(terms, dtype=torch.long) for terms in sets], True, -1)


def loss(network, positives, negatives):
    gaps = scores(network, padded(negatives)) - scores(network, padded(positives))
    return torch.relu(gaps + network.settings.margin).mean()


def meetings(articles, ignored):
    met = (articles.T @ articles).toarray() > 0
    met[ignored] = False
    return met


def strangers(met, terms, replaced):
    """The terms outside the set that have met the fewest of its other terms."""
    counts = met[np.delete(terms, replaced)].sum(axis=0)
    counts[terms] = len(terms)
    return np.flatnonzero(counts == counts.min())


def negative(met, terms, random):
    replaced, changed = random.integers(len(terms)), terms.copy()
    changed[replaced] = random.choice(strangers(met, terms, replaced))
    return changed


def epoch(network, optimiser, articles, met, random):
    sets, size = np.split(articles.indices, articles.indptr[1:-1]), network.settings.batch_size
    order = random.permutation(len(sets))
    for first in range(0, len(sets), size):
        positives = [sets[row] for row in order[first : first + size]]
        optimiser.zero_grad()
        loss(network, positives, [negative(met, terms, random) for terms in positives]).backward()
        optimiser.step()
