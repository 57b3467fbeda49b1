"""Formats that are written and never read."""
