"""MEDLINE files of every format as events."""

from hg_platform.medline.readers.formats import read_file

__all__ = ["read_file"]
