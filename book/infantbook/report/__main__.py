"""The command ``infantbook-report``."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from infantbook.report import ReportError
from infantbook.report.rendering import read_run, render
from infantbook.report.saving import save


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="infantbook-report",
        description="Turn a chapter that has been run into one HTML page, with its figures and tables in a folder.",
    )
    parser.add_argument("notebook", type=Path, help="the notebook that papermill wrote")
    parser.add_argument("-o", "--output", type=Path, help="the page; by default the notebook's name, with .html")
    given = parser.parse_args(arguments)
    try:
        notebook = read_run(given.notebook)
        page = given.output or given.notebook.with_suffix(".html")
        html, files = render(notebook)
        folder = save(page, html, files)
    except (ReportError, OSError) as error:
        raise SystemExit(f"{parser.prog}: {error}") from None
    print(f"Wrote {page}. Its figures and tables are in {folder}.")


if __name__ == "__main__":
    main()
