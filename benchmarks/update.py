"""Compares `oonp parse --update` on a large output with parsing only the new reports.

python benchmarks/update.py REPORTS.jsonl [--model NAME]
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import typer

import oonp


def time_parse(*arguments: object) -> float:
    """Return the elapsed seconds of `oonp parse` with `arguments`."""
    start_time = time.perf_counter()
    subprocess.run([sys.executable, "-m", "oonp", "parse", *map(str, arguments)], check=True)
    return time.perf_counter() - start_time


def main(reports: Path, model: str = "police_report", stored_count: int = 100_000, new_count: int = 1000) -> None:
    """Print the time to add `new_count` reports to `stored_count` graphs, which are copies with distinct texts."""
    texts = islice(cycle(graph.text for graph in oonp.read_graphs(reports)), new_count)
    new_lines = [
        json.dumps({"id": f"new{index}", "text": f"{text} N{index}"}) + "\n" for index, text in enumerate(texts)
    ]
    with tempfile.TemporaryDirectory() as directory:
        names = ("new", "all", "parsed", "stored", "output")
        new_path, all_path, parsed_path, stored_path, output_path = (Path(directory, f"{name}.jsonl") for name in names)
        new_path.write_text("".join(new_lines))
        baseline = time_parse(new_path, "--model", model, "-o", parsed_path)
        print(f"parse {new_count:,}: {baseline:.1f} s")

        with stored_path.open("w", encoding="utf-8") as stored_file, all_path.open("w") as all_file:
            for index, graph in enumerate(islice(cycle(oonp.read_graphs(parsed_path)), stored_count)):
                document = {"id": f"old{index}", "text": f"{graph.text} S{index}"}
                print(graph.model_copy(update=document).to_json(), file=stored_file)
                print(json.dumps(document), file=all_file)
            all_file.writelines(new_lines)
        for description, input_path in (("the new reports", new_path), ("all reports", all_path)):
            shutil.copy(stored_path, output_path)
            seconds = time_parse(input_path, "--model", model, "-o", output_path, "--update")
            print(f"update {stored_count:,}, given {description}: {seconds:.1f} s, {seconds / baseline:.2f} times")


if __name__ == "__main__":
    typer.run(main)
