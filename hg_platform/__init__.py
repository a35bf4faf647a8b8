"""Literature-based discovery over MEDLINE."""

__version__ = "0.1.0"
