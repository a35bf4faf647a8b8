"""The manual says what the product does."""

import json
import re
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from hg_platform.cli import main
from hg_platform.settings.loading import Settings
from hg_platform_tests import table_docs
from hg_platform_tests.installation import A, B, C, Installation, articles_on, new_articles

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def examples(page):
    return "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL))


def test_the_tables_page_follows_the_declarations():
    assert table_docs.PAGE.read_text() == table_docs.page()


def test_links_lead_somewhere_and_every_page_is_listed():
    links = {page: re.findall(r"\]\((?!http)([^)#]+)", page.read_text()) for page in PAGES}
    assert [
        link for page, found in links.items() for link in found if not (page.parent / link).exists()
    ] == []
    assert set(PAGES[1:]) <= {ROOT / link for link in links[PAGES[0]]}


def test_every_command_option_and_setting_is_documented():
    options = {
        (each.secondary_opts or each.opts)[0] for command in main.commands.values() for each in command.params
    }
    wanted = [f"`{name}" for name in [*main.commands, *Settings.model_fields]]
    assert [text for text in [*wanted, *options] if text[0] in "`-" and text not in MANUAL] == []


@pytest.mark.parametrize("kind", ["folder", pytest.param("s3", marks=pytest.mark.slow)])
def test_polars_and_duckdb_read_the_store_without_this_package(kind, request, tmp_path):
    site = Installation(tmp_path, store=request.getfixturevalue("s3_address") if kind == "s3" else None)
    site.ingest()
    site.add_update(new_articles(1, 2, A, C), deletions=[article.pmid for article in articles_on(A, B)[:9]])
    site.publish()
    script = examples("reading.md").replace('"hg-data/sample/store"', repr(site.store.address))
    results = "[top['bridge_name'][0], citations.collect().height, cells.collect()['articles'].sum()]"
    in_sql = "[top_sql.fetchall()[0][3], sum(row[1] for row in per_year.fetchall()), partners.fetchall()]"
    script += (
        f"\nimport sys; assert 'hg_platform' not in sys.modules; print(json.dumps([{results}, {in_sql}]))"
    )

    by_polars, by_duckdb = json.loads(
        subprocess.check_output([sys.executable, "-c", script]).splitlines()[-1]
    )

    citations, cells = site.table("citations"), site.table("cooccurrence")
    pairs = (
        cells.group_by("concept_1_name", "concept_2_name")
        .agg(pl.sum("articles"))
        .sort("articles", "concept_1_name", descending=[True, False])
    )
    assert by_polars == [B.name, len(citations), cells["articles"].sum()]
    assert by_duckdb == [B.name, len(citations), [list(row) for row in pairs.head(3).rows()]]


def test_the_python_example_runs_on_the_sample(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(examples("questions.md"), names)

    assert names["bridges"]["bridge_name"][0] == B.name
    assert names["unmet"]["concept_c_name"][0] == C.name
    assert len(names["articles"]) == names["bridges"]["articles_ab"][0]
