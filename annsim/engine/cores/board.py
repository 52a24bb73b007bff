"""The board: the memory in which a kernel offers its work to the helper threads.

Each entry has a row to itself. A row fills a line of the processor's cache, so a thread that waits
on one entry does not slow those that write to another.
"""

import os

import numpy as np

MOST_PIECES = 16
MOST_WORKERS = min(os.cpu_count() or 1, MOST_PIECES)  # the helpers, and the thread that they help

IS_TAKEN = 0  # 1 while some thread's job is on the board
N_HELPERS = 1  # how many helpers may be called
JOB = 2  # the address of the function, that of its arguments, and the number of pieces
UNCLAIMED = 3  # how many pieces nobody has begun
UNFINISHED = 4
HAS_FAILED = 5  # 1 if a piece has raised an error
BELLS = 6  # a row for each worker: the state of its bell, and the lock that it sleeps on

BOARD = np.zeros((BELLS + MOST_PIECES, 8), np.int64)
