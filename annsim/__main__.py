"""Where the program starts, as `annsim` or as `python -m annsim`."""

import sys


def main() -> None:
    try:
        from annsim import cli

        cli.main()
    except KeyboardInterrupt:  # before any command has begun; those stop by themselves
        sys.exit(130)


if __name__ == "__main__":
    main()
