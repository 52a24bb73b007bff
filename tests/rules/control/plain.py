"""Every controller in plain numpy, written from the equations and sharing no code with annsim's.

Each is a generator that is sent (r, m) and yields u, all scaled.
"""

import numpy as np

from annsim.analysis.families.control import settings_in_use
from annsim.rules.control.networks import CONTROLLER, IDENTIFIER, PREDICTOR, TUNER, places_of

LN4 = np.log(4)


def pieces(w, *shapes):
    """Views of w, one after another, with these shapes."""
    ends = np.cumsum([np.prod(shape) for shape in shapes])
    return [part.reshape(shape) for part, shape in zip(np.split(w, ends[:-1]), shapes, strict=True)]


class Rbf:
    def __init__(self, w):
        self.w, n = w, (w.size - 1) // 5
        self.c, self.sigma, self.v, self.bias = pieces(w, (n, 3), n, n, 1)

    def __call__(self, x):
        """The output, its gradient, and its derivative by the first input."""
        offsets = x - self.c
        squares = (offsets**2).sum(axis=1)
        h = np.exp(-squares / (2 * self.sigma**2))
        by_centre = (self.v * h / self.sigma**2)[:, None] * offsets
        gradient = np.concatenate([by_centre.ravel(), self.v * h * squares / self.sigma**3, h, [1]])
        return self.v @ h + self.bias[0], gradient, -by_centre[:, 0].sum()

    def bound(self):
        np.maximum(self.sigma, 0.1, out=self.sigma)


class Drnn:
    def __init__(self, w):
        self.w, n = w, (w.size - 1) // 6
        self.W, self.d, self.b, self.v, self.bias = pieces(w, (n, 3), n, n, n, 1)
        self.h, self.p, self.q, self.of_b = np.zeros(n), np.zeros(n), np.zeros((n, 3)), np.zeros(n)

    def __call__(self, x):
        h = np.tanh(self.W @ x + self.d * self.h + self.b)
        f = 1 - h * h
        self.p, self.of_b = f * (self.h + self.d * self.p), f * (1 + self.d * self.of_b)
        self.h, self.q = h, f[:, None] * (x + self.d[:, None] * self.q)
        parts = [(self.v[:, None] * self.q).ravel(), self.v * self.p, self.v * self.of_b, h, [1]]
        return self.v @ h + self.bias[0], np.concatenate(parts), (self.v * f) @ self.W[:, 0]

    def bound(self):
        np.clip(self.d, -0.99, 0.99, out=self.d)


def identify(net, scales, u, m):
    """Return the slope and learn. `m` ends with m(k)."""
    s0, s1, s2 = scales
    o, gradient, slope = net(np.array([(u - s1) / s2, m[-2], (m[-2] - m[-3]) / s0]))
    net.w += 0.1 * ((m[-1] - m[-2]) / s0 - o) * gradient / (1e-6 + gradient @ gradient)
    net.bound()
    return s0 / s2 * slope


def bp_tuner(w, inputs):
    """θ and ∂θ/∂w."""
    n = (w.size - 3) // 7
    first, b, second, c = (
        w[: 3 * n].reshape(n, 3),
        w[3 * n : 4 * n],
        w[4 * n : -3].reshape(3, n),
        w[-3:],
    )
    h = np.tanh(first @ inputs + b)
    out = np.tanh(second @ h + c)
    by_c = np.diag(LN4 * (1 - out * out))
    by_b = by_c @ second * (1 - h * h)
    by_first, by_second = (
        (by_b[:, :, None] * inputs).reshape(3, -1),
        (by_c[:, :, None] * h).reshape(3, -1),
    )
    return LN4 * out, np.hstack([by_first, by_b, by_second, by_c])


def soft_sign(x):
    return x / np.sqrt(x * x + 0.05**2)


def pid(given, u, m):
    start, w, identifier = np.array(given.gains), given.part(TUNER), given.identifier()
    a = start[2] / (start[2] + 10 * start[0]) if start[2] else 0
    h, g, d = given.response.h, given.response.g, given.delay
    z, e, derivative, unit = np.zeros((max(h.size, d), w.size)), 0.0, 0.0, np.eye(3)
    while True:
        r, reading = yield u[-1]
        m.append(reading)
        filtered = a * derivative + (1 - a) * (m[-2] - m[-1])
        x = np.array([r - m[-1] - e, r - m[-1], filtered - derivative])
        e, derivative, gains, slope, ratio = x[1], filtered, start, np.sign(start[0]), 1
        if identifier:
            slope = identify(identifier, given.scales, u[-d], m)
            ratio = np.clip(slope / given.usual_slope, 0.5, 2)
        if w.size:
            if given.gradient == "loop":
                pull = (soft_sign(e) * h - 0.5 * soft_sign(u[-1] - u[-2]) * g) @ z[: h.size]
            else:
                pull, ratio = e * slope * z[d - 1], 1
            w += given.rate * np.clip(pull, -1, 1)
            if w.size == 3:
                theta, by_w = np.clip(w, -LN4, LN4, out=w), unit
            else:
                theta, by_w = bp_tuner(w, np.array([r, m[-1], e]))
            gains = start * np.exp(theta)
        wanted = u[-1] + gains @ x
        u.append(np.clip(wanted, -1, 1))
        if w.size:
            z[1:], z[0] = z[:-1], ratio * (gains * x) @ by_w * (abs(wanted) <= 1)


def drnn_control(given, u, m):
    controller, identifier, (_s0, s1, s2) = (
        Drnn(given.part(CONTROLLER)),
        given.identifier(),
        given.scales,
    )
    gradient, q, last_r = np.zeros(controller.w.size), m[-1], m[-1]
    while True:
        r, reading = yield u[-1]
        m.append(reading)
        effect = s2 * identify(identifier, given.scales, u[-1], m)
        q, last_r = given.pole * q + (1 - given.pole) * last_r, r
        f = given.lr * (q - m[-1]) * effect / ((1 + effect**2) * (1e-6 + gradient @ gradient))
        if not (u[-1] >= 1 and f > 0) and not (u[-1] <= -1 and f < 0):
            controller.w += f * gradient
        controller.bound()
        o, gradient, _slope = controller(np.array([r, m[-1], (u[-1] - s1) / s2]))
        u.append(np.clip(s1 + s2 * o, -1, 1))


def predictive(given, u, m):
    n, d, (_s0, s1, s2), offset = given.hidden, given.delay, given.scales, 0.0
    first, b, direct, v, bias = pieces(given.part(PREDICTOR), (n, 6), n, 6, n, 1)

    def model(outputs, inputs):
        x = np.array([*outputs[:-4:-1], *((each - s1) / s2 for each in inputs[-d : -d - 3 : -1])])
        h = np.tanh(first @ x + b)
        return v @ h + direct @ x + bias[0], direct + (v * (1 - h * h)) @ first

    while True:
        r, reading = yield u[-1]
        offset += given.bias_rate * (reading - model(m, u)[0] - offset)
        m.append(reading)
        c, penalty = u[-1], given.move_penalty
        for _ in range(2):
            y, s, inputs, of_inputs = m[-3:], [0.0] * 3, u[-d - 2 :], [0.0] * (d + 2)
            for _step in range(d + given.horizon - 1):
                inputs.append(c)
                of_inputs.append(1 / s2)
                predicted, by_x = model(y, inputs)
                y.append(predicted + offset)
                s.append(by_x @ [*s[:-4:-1], *of_inputs[-d : -d - 3 : -1]])
            y, s = np.array(y[-given.horizon :]), np.array(s[-given.horizon :])
            change = (np.mean(s * (r - y)) - penalty * (c - u[-1])) / (np.mean(s * s) + penalty)
            c = np.clip(c + np.clip(change, -s2, s2), -1, 1)
        u.append(c)


class Given:
    """The settings, start weights and test results of a prepared project."""

    def __init__(self, project):
        self.project, tests = project, project.preparation.tests
        vars(self).update(project.preparation.practice.numbers | settings_in_use(project))
        self.gains, self.response, self.scales = tests.gains, tests.response, tests.record.scales
        self.delay, sizes = project.bench.delay, np.abs(tests.response.h)
        self.rate = getattr(self, "lr", 0) * sizes.max() / sizes.sum()

    def part(self, names):
        return self.project.weights[places_of(self.project.network, names.hidden, names.output)]

    def identifier(self):
        w = self.part(IDENTIFIER)
        return w.size and (Rbf if self.project.stage.rule.name == "rbf_pid" else Drnn)(w)


def plain_trial(project):
    """y and u of a prepared project's first trial, for a plant that is a transfer function."""
    bench, of_y, of_u = project.bench, project.bench.output_scale, project.bench.input_scale
    law = {"drnn_control": drnn_control, "predictive": predictive}.get(project.stage.rule.name, pid)
    past, y0, u0 = bench.delay + 3, bench.start_output, bench.start_input
    controller = law(Given(project), [of_u.scaled(u0)] * past, [of_y.scaled(y0)] * past)
    next(controller)
    transition, newer, older, readout = bench.system
    noise = bench.noise * np.random.default_rng([project.seed, 0]).standard_normal(bench.steps)
    x, v, rows = np.zeros(readout.size), [0.0] * past, []
    for r, error, gain, load in zip(
        bench.references, noise, bench.plant_gains, bench.loads, strict=True
    ):
        y = y0 + readout @ x
        u = of_u.raw(controller.send((of_y.scaled(r), of_y.scaled(y + error))))
        v.append(gain * (u - u0) + load)
        x = transition @ x + newer * v[-bench.delay] + older * v[-bench.delay - 1]
        rows.append((y, u))
    return np.transpose(rows)
