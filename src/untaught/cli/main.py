"""The `untaught` program."""

import gc
import io
import os
import sys

import click

from untaught.cli.class_cache import cached_dataclass_methods
from untaught.cli.flags import flag
from untaught.core.errors import InputError
from untaught.core.frame_room import with_frame_room
from untaught.core.urls import without_passwords
from untaught.core.wording import printable


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A user's mistake gets its plain message, and exit status 2."""
    from untaught.cli.app import app  # only now, as its classes of options gain by what `program` sets up

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(app(arguments, prog_name="untaught", standalone_mode=False) or 0)
    except click.Abort as error:
        if not isinstance(error.__cause__, KeyboardInterrupt):
            raise
        sys.exit(130)
    except click.ClickException as error:  # its message may quote a URL that was typed in the wrong place
        shown = io.StringIO()
        error.show(shown)
        print(without_passwords(shown.getvalue()), end="", file=sys.stderr)
        sys.exit(2)
    except InputError as error:
        print(f"Error: {printable(error.worded(flag))}", file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("Error: The memory ran out. Use fewer rows or columns, or a machine with more.", file=sys.stderr)
        sys.exit(2)


def program() -> None:
    """`main` as a whole process. Searching the imported modules for cycles, as they load and at exit, is wasted."""
    # The power of two of the cycles for which idle BLAS threads spin. Their usual 28 takes cores from the pool.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    gc.set_threshold(1_000_000)
    try:
        with cached_dataclass_methods():
            with_frame_room(main)
    finally:
        gc.freeze()
