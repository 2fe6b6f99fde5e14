"""The processes of `hippocampus serve`."""
