"""Each member's share of the mix, from its predictions of held-out rows.

This is stacking (Breiman, 1996, Machine Learning 24, 49-64). On a small table it would follow the
noise, so the shares are drawn towards ones in proportion to 1/(mean squared error)².
"""

import numpy as np

from annsim.rules.automatic.penalised import cross_entropies

# How strongly the shares are drawn towards those proportions, and their total towards 1.
PULL_ON_PROPORTIONS, PULL_ON_TOTAL = 100, 16


def squared_errors(net_inputs: np.ndarray, targets: np.ndarray, activation: str) -> np.ndarray:
    """Each member's mean squared error, for net inputs as (members, outputs, rows).

    For classes, it is the error of the probabilities.
    """
    is_quantity = activation == "purelin"
    outputs = net_inputs if is_quantity else cross_entropies(net_inputs, targets, activation)[1]
    return ((outputs - targets) ** 2).mean(axis=(1, 2)) + 1e-30


def stacked_shares(net_inputs: np.ndarray, targets: np.ndarray, activation: str) -> np.ndarray:
    """The shares, as (members, outputs). Each quantity has its own, and classes have the same.

    The first member is the mean. It takes what the others leave of 1, so it shrinks the mix where
    little can be predicted. Its share is negative where the members are too cautious.
    """
    if activation != "purelin":
        return np.tile(_shares(net_inputs, targets, activation)[:, None], len(targets))
    outputs = range(len(targets))
    return np.column_stack([_shares(net_inputs[:, [i]], targets[[i]], activation) for i in outputs])


def _shares(net_inputs: np.ndarray, targets: np.ndarray, activation: str) -> np.ndarray:
    from scipy.optimize import minimize  # slow to import

    mean, departures = net_inputs[0], net_inputs[1:] - net_inputs[0]
    errors = squared_errors(net_inputs[1:], targets, activation)
    proportions = (errors.min() / errors) ** 2
    proportions /= proportions.sum()
    noise = ((mean + np.tensordot(proportions, departures, 1) - targets) ** 2).mean() + 1e-30

    def cost(shares: np.ndarray) -> tuple[float, np.ndarray]:
        """−ln(likelihood × prior), and its gradient."""
        net = mean + np.tensordot(shares, departures, 1)
        if activation == "purelin":
            loss, deltas = ((net - targets) ** 2).sum() / (2 * noise), (net - targets) / noise
        else:
            losses, probabilities = cross_entropies(net, targets, activation)
            loss, deltas = losses.sum(), probabilities - targets
        excess, uneven = shares.sum() - 1, shares - shares.sum() * proportions
        pull = PULL_ON_PROPORTIONS * uneven @ uneven + PULL_ON_TOTAL * excess**2
        pulling = PULL_ON_PROPORTIONS * (uneven - uneven @ proportions) + PULL_ON_TOTAL * excess
        return loss + pull / 2, np.tensordot(departures, deltas, 2) + pulling

    bounds = [(0, None)] * errors.size
    shares = minimize(cost, proportions, jac=True, method="L-BFGS-B", bounds=bounds).x
    return np.append(1 - shares.sum(), shares)
