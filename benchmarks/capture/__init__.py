"""Real sessions through capture, judged by a model."""
