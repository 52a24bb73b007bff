"""FANN's double-precision library (Debian's libfann-dev), through ctypes."""

import ctypes
import ctypes.util
import tempfile
from ctypes import c_char_p, c_double, c_float, c_int, c_uint, c_void_p
from itertools import pairwise
from pathlib import Path

import numpy as np

INCREMENTAL, BATCH = 0, 1
LINEAR, SIGMOID_SYMMETRIC = 0, 5

_library = ctypes.CDLL(ctypes.util.find_library("doublefann"))


def _call(name, *arguments, returns=None):
    function = getattr(_library, f"fann_{name}")
    function.restype = returns
    return function(*arguments)


class Fann:
    """A tanh network with a linear output, started from annsim's flat weights."""

    def __init__(self, sizes, weights, inputs, targets, lr, algorithm):
        layers = (c_uint * len(sizes))(*sizes)
        self.net = net = c_void_p(
            _call("create_standard_array", len(sizes), layers, returns=c_void_p)
        )
        _call("set_activation_function_hidden", net, SIGMOID_SYMMETRIC)
        _call("set_activation_function_output", net, LINEAR)
        _call("set_activation_steepness_hidden", net, c_double(1))
        _call("set_activation_steepness_output", net, c_double(1))
        _call("set_train_error_function", net, c_int(0))  # plain error, not its tanh variant
        _call("set_training_algorithm", net, algorithm)
        _call("set_learning_rate", net, c_float(lr))

        # FANN numbers its neurons through the network, with a bias neuron after each layer.
        first, rest = 0, weights
        for fan_in, size in pairwise(sizes):
            matrix, biases, rest = np.split(rest, [size * fan_in, size * (fan_in + 1)])
            for (i, j), weight in np.ndenumerate(
                np.column_stack([matrix.reshape(size, -1), biases])
            ):
                _call("set_weight", net, first + j, first + fan_in + 1 + i, c_double(weight))
            first += fan_in + 1

        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "rows"
            header = f"{len(inputs)} {sizes[0]} {sizes[-1]}"
            np.savetxt(path, np.hstack([inputs, targets]), header=header, comments="")
            self.rows = c_void_p(
                _call("read_train_from_file", c_char_p(bytes(path)), returns=c_void_p)
            )

    def train(self, epochs):
        _call("train_on_data", self.net, self.rows, epochs, 0, c_float(0))

    def mse(self):
        return _call("test_data", self.net, self.rows, returns=c_float)
