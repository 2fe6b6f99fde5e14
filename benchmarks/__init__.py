"""Commands that measure the real server. See docs/benchmarks.md."""
