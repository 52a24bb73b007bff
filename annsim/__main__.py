"""`python -m annsim` is the same as `annsim`."""

from annsim.cli import main

if __name__ == "__main__":
    main()
