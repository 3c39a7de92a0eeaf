"""`oonp check`"""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from oonp.cli.common import Overwrite, format_count, report_error
from oonp.errors import OonpError
from oonp.files import guard_output
from oonp.io.graphs import write_graphs
from oonp.io.json_schema import json_schema
from oonp.ontology import Ontology, load_ontology

if TYPE_CHECKING:
    from oonp.training.audit import Finding

_MAX_FINDINGS_PER_KIND = 5


def check(
    ontology_file: Annotated[Path, typer.Argument(metavar="ONTOLOGY", help="An ontology file, or a model.")],
    labels: Annotated[Path | None, typer.Argument(help="Labelled graphs to audit.")] = None,
    dev: Annotated[Path | None, typer.Argument(help="Dev labels, which must not repeat the others.")] = None,
    fix: Annotated[bool, typer.Option("--fix", help="Align quotes and wrong offsets; write to -o.")] = False,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Where --fix writes the labels.")] = None,
    show_all: Annotated[bool, typer.Option("--all", help="List every finding, not 5 of each kind.")] = False,
    program: Annotated[bool, typer.Option("--program", help="Print its combinator program and ASDL grammar.")] = False,
    schema: Annotated[bool, typer.Option("--json-schema", help="Print a JSON Schema of its graphs.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Check an ontology, and audit labels against it."""
    ontology = load_ontology(ontology_file)
    if fix != (output is not None) or (fix and labels is None):
        raise OonpError(
            "--fix requires LABELS and -o, and -o requires --fix: oonp check ONTOLOGY LABELS --fix -o FIXED"
        )
    if ontology.language not in ("en", "zh") or any(lexicon.patterns for lexicon in ontology.lexicons):
        from oonp.text.patterns import check_patterns

        check_patterns(ontology)  # only spaCy can validate a language code or a pattern
    if schema:
        print(json.dumps(json_schema(ontology), indent=2))
        return
    if program:
        from oonp.ontology.grammar import format_asdl
        from oonp.transitions.compiler import compile_program

        print(compile_program(ontology), format_asdl(ontology), sep="\n\n")
        return
    field_count = format_count(len(ontology.fields), "field")
    print(f"{ontology_file}: valid, with {len(ontology.classes)} classes and {field_count}")
    if labels is None:
        return
    from oonp.io.labels import read_labels
    from oonp.training.audit import audit_labels

    error_count = 0
    if output:
        guard_output(output, [path for path in (ontology_file, labels, dev) if path], overwrite=overwrite)
        error_count, labels = _align_labels(labels, output, ontology), output
    files = [(path, read_labels(path, ontology)) for path in (labels, dev) if path]
    error_count += print_findings(audit_labels(ontology, *files), show_all=show_all)
    if error_count:
        raise typer.Exit(1)
    print(f"{labels}: {format_count(len(files[0][1]), 'document')} ready for training")


def print_findings(findings: Iterable[Finding], *, show_all: bool = False) -> int:
    """Print 5 `findings` of each kind, or all with `show_all`, and return the number of errors."""
    findings_by_kind = defaultdict(list)
    for finding in findings:
        findings_by_kind[finding.is_error, finding.kind].append(finding)
    for (is_error, kind), group in findings_by_kind.items():
        for finding in group if show_all else group[:_MAX_FINDINGS_PER_KIND]:
            report_error(f"{'error' if is_error else 'warning'}: {finding.location}: {kind}: {finding.detail}")
        if len(group) > _MAX_FINDINGS_PER_KIND and not show_all:
            report_error(
                f"and {len(group) - _MAX_FINDINGS_PER_KIND:,} more of this kind; `oonp check --all` lists them"
            )
    return sum(len(group) for (is_error, _), group in findings_by_kind.items() if is_error)


def _align_labels(labels: Path, output: Path, ontology: Ontology) -> int:
    """Write the aligned graphs of `labels` to `output`, and return the number of warnings."""
    from oonp.io.span_alignment import read_drafts

    alignments = list(read_drafts(labels, ontology))
    warnings = [warning for alignment in alignments for warning in alignment.warnings]
    for warning in warnings:
        report_error(warning.message)
    write_graphs((alignment.graph for alignment in alignments), output)
    span_count = format_count(sum(alignment.aligned_count for alignment in alignments), "span")
    print(f"{output}: {span_count} aligned, {format_count(len(warnings), 'warning')}")
    return len(warnings)
