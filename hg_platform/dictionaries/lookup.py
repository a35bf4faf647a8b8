"""From what a user types to one concept, or to an error that says what they may have meant."""

from collections.abc import Iterable
from functools import cached_property

import polars as pl

from hg_platform.dictionaries.codes import UI_PATTERN, locate, to_codes
from hg_platform.dictionaries.names import SUGGESTIONS, similar_concepts
from hg_platform.dictionaries.tables import StoredTables, fold, folded
from hg_platform.errors import InputError
from hg_platform.storage.tables import TEXT


class Lookup:
    def __init__(self, tables: StoredTables, concepts: pl.DataFrame) -> None:
        self._tables = tables
        self._concepts = concepts.select("concept", "code", "name", "replaced_by", "in_mesh")
        self._meanings: dict[str, list[str]] = {}

    def meanings(self, texts: Iterable[str]) -> dict[str, list[str]]:
        """The current UIs that each text can mean. Many texts cost little more than one."""
        texts = list(texts)
        if unseen := [text for text in set(texts) if text not in self._meanings]:
            found = self._search(unseen)
            self._meanings |= {text: found.get(text, []) for text in unseen}
        return {text: self._meanings[text] for text in texts}

    def resolve(self, text: str) -> str:
        meanings = self.meanings([text])[text]
        if len(meanings) == 1:
            return meanings[0]
        if meanings:
            raise InputError(f"'{text.strip()}' can mean {self._listed(meanings)}. Give the UI.")
        if not (term := fold(text)):
            raise InputError("A concept is missing. Give a MeSH name, entry term or UI.")
        similar = similar_concepts(term, pl.concat([self._tables.terms, self._names_outside_mesh]))
        hint = f"Did you mean {self._listed(similar)}?" if similar else "Give a name, an entry term or a UI."
        mesh = f"MeSH {self._tables.year}" if self._tables.year else "MeSH"
        raise InputError(f"'{text.strip()}' is not in {mesh}. {hint}")

    def _search(self, texts: list[str]) -> dict[str, list[str]]:
        asked = pl.DataFrame({"text": texts}, {"text": TEXT}).with_columns(term=folded(pl.col("text")))
        claims = self._claims(asked["term"])
        rows = locate(self._concepts["code"].to_numpy(), to_codes(claims["concept"]))
        claims = claims.filter(rows >= 0).hstack(self._concepts["name", "replaced_by"][rows[rows >= 0]])
        # Some names differ in letter case alone, so the exact spelling breaks a tie.
        rank = 2 * pl.col("rank") + (pl.col("name") != pl.col("text").str.strip_chars())
        best = asked.join(claims, on="term").filter(rank == rank.min().over("text"))
        current = pl.coalesce("replaced_by", "concept").unique().sort()
        return dict(best.group_by("text").agg(current).iter_rows())

    def _claims(self, terms: pl.Series) -> pl.DataFrame:
        """The concepts with these terms, ranked by the strength of their claim."""
        uis = terms.to_frame().with_columns(concept=pl.col("term").str.to_uppercase())
        is_ui = pl.col("concept").str.contains(UI_PATTERN)
        current = self._tables.find_terms(uis.filter(~is_ui)["term"])
        former = self._tables.former_terms
        strongest_first = (
            uis.filter(is_ui),
            current.filter("preferred"),
            self._names_outside_mesh,
            current,
            former.filter("preferred"),
            former,
        )
        claims = pl.concat(rows.select("term", "concept", rank=n) for n, rows in enumerate(strongest_first))
        return claims.filter(pl.col("term").is_in(terms.implode()))

    def _listed(self, uis: list[str]) -> str:
        shown = self._concepts[locate(self._concepts["code"].to_numpy(), to_codes(uis[:SUGGESTIONS]))]
        listed = " or ".join(f"'{name}' ({ui})" for ui, name in shown["concept", "name"].iter_rows())
        return f"{listed} or {len(uis) - SUGGESTIONS} more" if len(uis) > SUGGESTIONS else listed

    @cached_property
    def _names_outside_mesh(self) -> pl.DataFrame:
        outside = self._concepts.filter(~pl.col("in_mesh"))
        return outside.select(folded(pl.col("name")).alias("term"), "concept", preferred=True)
