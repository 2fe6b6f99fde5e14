"""What runs on a laptop or in CI. Never imports Django."""
