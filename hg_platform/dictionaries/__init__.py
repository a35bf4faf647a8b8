"""MeSH and UMLS: readers, and the way from names to concepts."""
