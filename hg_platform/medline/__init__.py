"""MEDLINE: its readers, its files and the current citations."""
