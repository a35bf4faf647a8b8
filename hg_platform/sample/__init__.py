"""A generated MEDLINE, MeSH and watchlist, for trying the platform without any download."""

from hg_platform.sample.files import write_sample
from hg_platform.sample.literature import PLANTED
from hg_platform.sample.writers import Article, Concept, Heading, write_medline, write_mesh

__all__ = ["PLANTED", "Article", "Concept", "Heading", "write_medline", "write_mesh", "write_sample"]
