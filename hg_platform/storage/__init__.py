"""Immutable objects in a folder or on S3, the manifests that list them, and table declarations."""
