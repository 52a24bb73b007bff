"""Where the app bundle starts."""

import multiprocessing

from annsim.__main__ import main

if __name__ == "__main__":
    multiprocessing.freeze_support()  # the process that compiles kernels starts here too
    main()
