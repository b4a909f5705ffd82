"""`python -m webseam.cli`, for where the command is not on the PATH."""

from ._main import main

if __name__ == "__main__":
    raise SystemExit(main())
