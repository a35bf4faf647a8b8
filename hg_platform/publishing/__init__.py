"""Releases: their tables, evidence, changes and report."""
