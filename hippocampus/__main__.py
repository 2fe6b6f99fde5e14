"""The `hippocampus` executable."""

import sys


def main() -> None:
    # A hook runs before every prompt, and importing click alone would triple its start-up time.
    if sys.argv[1:2] == ["hook"]:
        from hippocampus.client.hooks import main as run_hook

        run_hook(sys.argv[2:])
        return

    from hippocampus.cli import cli

    cli(prog_name="hippocampus")


if __name__ == "__main__":
    main()
