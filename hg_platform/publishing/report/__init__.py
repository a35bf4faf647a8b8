"""A release's static HTML report, which needs no network."""

from hg_platform.publishing.report.pages import render_changes, render_redirect, render_report

__all__ = ["render_changes", "render_redirect", "render_report"]
