"""``python -m infantbook.published_scale lives`` remakes that record."""

import argparse

from infantbook.published_scale import records
from infantlib.settings import SettingError


def main() -> None:
    parser = argparse.ArgumentParser(records.COMMAND, description="Remake a stored record of the published scale.")
    parser.add_argument("record", choices=records.RECIPES)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    arguments = parser.parse_args()
    try:
        records.remake(arguments.record, arguments.device)
    except SettingError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
