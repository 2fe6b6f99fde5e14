"""Copying a whole database out and in: one module for each vendor."""
