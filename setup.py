"""The list of packages. Everything else about the build is in pyproject.toml.

Its `packages.find` could not add `resources/`, which lies outside `annsim/`.
"""

from setuptools import find_packages, setup

setup(packages=[*find_packages(include=["annsim", "annsim.*"]), "annsim.resources"])
