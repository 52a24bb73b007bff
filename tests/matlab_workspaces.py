"""Writes the workspace that a typical script leaves: scaled data, a network, and its record."""

from types import SimpleNamespace

import numpy as np

from tests.matlab_files import feedforward, mapminmax, save_mat, sim


def save_study(path, recorded_error=None, harm=lambda _variables: None):
    """The script scaled 60 samples by ps and ts into pn and tn, trained, and saved an = sim(…)."""
    random = np.random.default_rng(0)
    scaled = np.vstack([[-1, -1], [1, 1], random.uniform(-1, 1, (58, 2))])
    net = feedforward((-1, -1), (1, 1), targets=((-1, 1),))
    bare = sim(net, scaled)[:, 0]
    noise = random.normal(0, 0.1 * bare.std(), 60)
    tn = bare + noise
    net["outputs"][1]["range"] = np.array([[tn.min(), tn.max()]])
    rows = np.arange(60)
    training = rows[rows % 6 > 1]
    error = recorded_error or np.mean(noise[training] ** 2)
    record = {"performFcn": "mse", "epoch": np.arange(3.0), "perf": np.array([1, 0.5, error])}
    record |= {"trainInd": training + 1.0, "valInd": rows[1::6] + 1.0, "testInd": rows[::6] + 1.0}
    ps, ts = mapminmax([0, 10], [4, 30])[1], mapminmax([100], [200])[1]
    named = {"name": "mapminmax"}
    variables = {"pn": scaled.T, "tn": tn, "an": bare, "ps": ps | named, "ts": ts | named}
    variables["tr"] = record
    harm(variables)
    save_mat(path, net=net, **variables)
    raw = {"inputs": (2, 20) + scaled * (2, 10), "targets": 150 + 50 * tn}
    return SimpleNamespace(path=path, net=net, scaled=scaled, outputs=150 + 50 * bare, **raw)
