"""Runs the named benchmarks, or all of them. Each is a module here that has a `main`.

The name `goals` stands for all that have a figure to reach.
"""

import importlib
import pkgutil
import subprocess
import sys

import tests.benchmarks

PREFIX = "bench_"
GOALS = ["epoch", "sample", "lm", "large", "jax", "maps", "hopfield", "annealing", "start"]
modules = pkgutil.iter_modules(tests.benchmarks.__path__)
names = [module.name.removeprefix(PREFIX) for module in modules if module.name.startswith(PREFIX)]
chosen = GOALS if sys.argv[1:] == ["goals"] else sys.argv[1:] or names
if unknown := set(chosen) - set(names):
    sys.exit(f"There is no benchmark {unknown.pop()}; choose from {', '.join(names)}.")
if len(chosen) == 1:
    importlib.import_module(f"tests.benchmarks.{PREFIX}{chosen[0]}").main()
else:  # a process each, so that no peer's thread pool disturbs the next benchmark
    for name in chosen:
        subprocess.run([sys.executable, "-m", "tests.benchmarks", name], check=True)
