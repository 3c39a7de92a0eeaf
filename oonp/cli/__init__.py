"""The `oonp` command. Each subcommand imports its heavy dependencies only when it runs."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

from oonp.cli import (
    check,
    convert,
    evaluate,
    export,
    init,
    label,
    migrate,
    parse,
    query,
    reproduce,
    review,
    serve,
    train,
    view,
)
from oonp.cli.common import report_error
from oonp.errors import OonpError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    # A pretty traceback can print local variables, which hold confidential document text.
    pretty_exceptions_enable=False,
)
for command in (
    parse.parse,
    view.view,
    review.review,
    export.export,
    query.query,
    evaluate.evaluate,
    init.init,
    check.check,
    label.label,
    convert.convert,
    train.train,
    migrate.migrate,
    serve.serve,
    reproduce.reproduce,
):
    app.command()(command)


def _print_version(requested: bool) -> None:
    if requested:
        from importlib.metadata import version

        print(f"oonp {version('oonp')}")
        raise typer.Exit


@app.callback()
def _declare_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """Turn case reports into JSON object graphs."""


def main(arguments: list[str] | None = None) -> None:
    """Run the command in `arguments` (default: `sys.argv`). Exit with 0 on success, 1 on partial failure, else 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the terminal's encoding may lack some characters
    try:
        app(parse.add_default_ray_address(sys.argv[1:] if arguments is None else arguments), prog_name="oonp")
    except OonpError as error:
        report_error(str(error))
        sys.exit(2)
    except OSError as error:
        report_error(f"{error.filename or 'the output'}: {error.strerror or error}")
        sys.exit(2)


def program() -> None:
    """Run `main` with infrequent garbage collection, and with none at interpreter shutdown."""
    gc.set_threshold(50_000)
    atexit.register(_skip_final_collection)
    main()


def _skip_final_collection() -> None:
    if "triton" not in sys.modules:  # its bindings print every object that is not collected as a leak
        gc.freeze()
