"""`oonp serve`"""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from typing import Annotated

import typer

from oonp.bundled import DEFAULT_MODEL
from oonp.cli.common import Device, report_error
from oonp.cli.reader_options import (
    DateOrderOption,
    MinConfidenceOption,
    ModelOption,
    OntologyOption,
    TraceOption,
    WorkersOption,
)
from oonp.errors import OonpError, require_extra
from oonp.runtime import count_usable_cores


def serve(
    model: ModelOption = None,
    ontology: OntologyOption = None,
    host: Annotated[str, typer.Option(help="The address to listen on. Any but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port; 0 selects a free one.")] = 8000,
    token: Annotated[
        str | None, typer.Option(envvar="OONP_TOKEN", help="The bearer token that clients must send.")
    ] = None,
    max_queue: Annotated[
        int, typer.Option(min=1, help="The number of queued documents above which 429 is sent.")
    ] = 2000,
    trace: TraceOption = False,
    min_confidence: MinConfidenceOption = 0.0,
    date_order: DateOrderOption = None,
    workers: WorkersOption = None,
    device: Device = "cpu",
) -> None:
    """Parse documents over HTTP."""
    with require_extra("serve", "serve"):
        from oonp.server.api import create_api_app
        from oonp.server.security import bind_socket, format_url, is_loopback, run_server
    from oonp.jobs.pool import WorkerProcess
    from oonp.jobs.task import Task

    if not (token or is_loopback(host)):
        raise OonpError(f"--host {host} is not a loopback address, so it needs a token; set OONP_TOKEN")
    if token and not (token.isascii() and token.isprintable() and token == token.strip()):
        raise OonpError("the token must be printable ASCII, without leading or trailing whitespace")
    model = model or (None if ontology else DEFAULT_MODEL)
    task = Task(model, ontology, device, trace=trace, min_confidence=min_confidence, date_order=date_order)
    with ExitStack() as stack:
        processes = [stack.enter_context(closing(WorkerProcess(task))) for _ in range(workers or count_usable_cores())]
        app = create_api_app(task, processes, token=token, max_queue=max_queue)
        listener = stack.enter_context(bind_socket(port, host))
        with ThreadPoolExecutor(len(processes)) as executor:
            list(executor.map(WorkerProcess.start, processes))
        report_error(f"serving {model or ontology} at {format_url(listener)} (Ctrl+C to stop)")
        with suppress(KeyboardInterrupt):
            run_server(app, listener)
