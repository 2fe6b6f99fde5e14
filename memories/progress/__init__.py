"""What a text says about work: what is asked for, what was done, and what was replaced. No Django."""
