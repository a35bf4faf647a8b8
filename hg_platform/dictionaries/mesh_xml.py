"""NLM's descriptor and supplementary concept XML, of any year."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import polars as pl
from pygixml import XPathQuery

from hg_platform.dictionaries.codes import UI_PATTERN
from hg_platform.dictionaries.tables import LIST_COLUMNS
from hg_platform.errors import InputError
from hg_platform.sources.xml_records import XmlRecords
from hg_platform.storage.tables import TEXT, TEXTS

BATCH_RECORDS = 20_000
# XML cannot hold these characters, so they can part a record's fields, and a field's values.
FIELD_BREAK, VALUE_BREAK = "\x1e", "\x1f"

REFERRED = "DescriptorReferredTo/DescriptorUI"
# Exact paths matter: UIs and strings also occur in references to other records.
SHARED_LISTS = {
    "terms": "ConceptList/Concept/TermList/Term/String",
    "pharmacological_actions": f"PharmacologicalActionList/PharmacologicalAction/{REFERRED}",
    "registry_numbers": "ConceptList/Concept/RegistryNumber | ConceptList/Concept/RegistryNumberList/*",
    "semantic_types": "ConceptList/Concept[@PreferredConceptYN = 'Y']/SemanticTypeList/*/SemanticTypeUI",
}


@dataclass(frozen=True)
class Layout:
    record: str
    letter: str
    ui: str
    name: str
    lists: dict[str, str]

    def read(self, path: Path, name: str) -> pl.DataFrame:
        """A row for each record: concept, name, its entry `terms` and the list columns of `concepts`."""
        records = iter(XmlRecords(path, {f"{self.record}Set": [self.record]}, name))
        identity = XPathQuery(f"concat({self.ui}, '{FIELD_BREAK}', {self.name})").evaluate_string
        queries = [XPathQuery(path).evaluate_node_set for path in self.lists.values()]
        batches = []
        while True:
            # One string a record is far quicker to hand to polars than nested lists.
            lines = []
            for record in islice(records, BATCH_RECORDS):
                fields = [identity(record)]
                for query in queries:
                    hits = query(record)
                    fields.append(
                        VALUE_BREAK.join([hit.node.child_value() or "" for hit in hits]) if hits else ""
                    )
                lines.append(FIELD_BREAK.join(fields))
            batches.append(self._rows(lines))
            if len(lines) < BATCH_RECORDS:
                return self._checked(pl.concat(batches), name)

    def _rows(self, lines: list[str]) -> pl.DataFrame:
        names = ["concept", "name", *self.lists]
        fields = pl.Series(lines, dtype=TEXT).str.split_exact(FIELD_BREAK, len(names) - 1)
        rows = fields.struct.rename_fields(names).struct.unnest()
        return rows.select(
            pl.col("concept", "name").str.strip_chars(),
            pl.col("terms").str.split(VALUE_BREAK),
            *(
                _values(name) if name in self.lists else pl.lit([], TEXTS).alias(name)
                for name in LIST_COLUMNS
            ),
        )

    def _checked(self, rows: pl.DataFrame, name: str) -> pl.DataFrame:
        references = pl.concat_list("mapped_headings", "pharmacological_actions")
        rules = {
            f"it has no {self.letter}-UI": pl.col("concept").str.contains(UI_PATTERN)
            & pl.col("concept").str.starts_with(self.letter),
            "it has no name": pl.col("name") != "",
            "it refers to a malformed UI": references.list.eval(
                pl.element().str.contains(UI_PATTERN)
            ).list.all(),
        }
        for fault, rule in rules.items():
            faulty = rows.select(rule.not_().arg_true()).to_series()
            if len(faulty):
                raise InputError(f"{name}, record {faulty[0] + 1:,}: {fault}. Fetch the file again.")
        return rows


def _values(column: str) -> pl.Expr:
    # A star marks a main mapped heading, and the registry number 0 means that there is none.
    value = pl.element().str.strip_chars(" \t\r\n*")
    kept = value.filter(~value.is_in(["", "0"]))
    return pl.col(column).str.split(VALUE_BREAK).list.eval(kept).list.unique(maintain_order=True)


DESCRIPTORS = Layout(
    "DescriptorRecord",
    "D",
    "DescriptorUI",
    "DescriptorName/String",
    SHARED_LISTS | {"tree_numbers": "TreeNumberList/TreeNumber"},
)
SUPPLEMENTARY = Layout(
    "SupplementalRecord",
    "C",
    "SupplementalRecordUI",
    "SupplementalRecordName/String",
    SHARED_LISTS | {"mapped_headings": f"HeadingMappedToList/HeadingMappedTo/{REFERRED}"},
)
