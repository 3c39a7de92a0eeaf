"""Prints the behaviour results of a model: `python -m tests.behaviour MODEL`."""

import itertools

import typer

import oonp
from tests.behaviour.checker import WRAP_WIDTHS, check_cases, find_name_swap_changes, find_wrapping_changes, load_cases


def print_rate(label, count, total):
    print(f"{label:<28}{count:>4} of {total:<4}{count / total:>7.1%}")


def print_report(model: str):
    """Run the behaviour cases on MODEL, a bundled model's name or a model directory."""
    reader, cases = oonp.load(model), load_cases()
    results = check_cases(reader, cases)
    changed_texts, swap_count = find_name_swap_changes(reader, cases)
    wrapping_changes = {width: find_wrapping_changes(reader, cases, width) for width in WRAP_WIDTHS}

    for result in results:
        if not result.is_correct:
            print(result)
    for text in changed_texts:
        print(f"[name swap] {text!r}")
    for text in itertools.chain(*wrapping_changes.values()):
        print(f"[wrapping] {text!r}")

    print()
    for group, group_results in itertools.groupby(results, key=lambda result: result.case.group):
        outcomes = [result.is_correct for result in group_results]
        print_rate(group, sum(outcomes), len(outcomes))
    print_rate("all cases", sum(result.is_correct for result in results), len(results))
    print_rate("role changed by name swap", len(changed_texts), swap_count)
    print(f"false arrests: {sum(len(result.false_arrests) for result in results)}")
    for width, texts in wrapping_changes.items():
        print(f"cases changed by wrapping at {width} columns: {len(texts)}")


if __name__ == "__main__":
    typer.run(print_report)
