import argparse
import os
import tempfile

from benchmarks import pages
from hippocampus.cli.store import start_django


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pages", description=pages.__doc__)
    parser.add_argument("--memories", type=int, default=30_000, help="A thirtieth of them wait for review.")
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument(
        "--model", action="store_true", help="Embed every memory with the default model first."
    )
    parser.add_argument("--data", help="Keep the store in this folder, and use it again on the next run.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="hippocampus-pages-") as scratch:
        for name in [name for name in os.environ if name.startswith("HIPPOCAMPUS_")]:
            del os.environ[name]
        os.environ["HIPPOCAMPUS_DATA"] = options.data or scratch
        if not options.model:
            os.environ["HIPPOCAMPUS_EMBEDDER"] = "none"
        start_django()
        from benchmarks.pages.timing import run

        return 0 if run(options.memories, options.repeats, with_model=options.model) else 1


raise SystemExit(main())
