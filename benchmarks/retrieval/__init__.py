"""What the benchmarks of search and recall share."""
