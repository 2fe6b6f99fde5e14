"""The invented team and memories of `hippocampus demo`."""
