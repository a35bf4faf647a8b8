"""NLM's descriptor and supplementary concept XML, of any year."""

from typing import BinaryIO

import polars as pl
from lxml import etree

from hg_platform.dictionaries.tables import LIST_COLUMNS
from hg_platform.storage.tables import TEXT, TEXTS

RECORDS = pl.Schema({"concept": TEXT, "name": TEXT} | dict.fromkeys((*LIST_COLUMNS, "terms"), TEXTS))
PATHS = {
    "concept": "DescriptorUI|SupplementalRecordUI",
    "name": "DescriptorName/String|SupplementalRecordName/String",
    "tree_numbers": "TreeNumberList/TreeNumber",
    "semantic_types": "ConceptList/Concept[@PreferredConceptYN='Y']/SemanticTypeList/SemanticType/SemanticTypeUI",
    "mapped_headings": "HeadingMappedToList/HeadingMappedTo/DescriptorReferredTo/DescriptorUI",
    "pharmacological_actions": "PharmacologicalActionList/PharmacologicalAction/DescriptorReferredTo/DescriptorUI",
    "registry_numbers": "ConceptList/Concept/RegistryNumber|ConceptList/Concept/RegistryNumberList/RegistryNumber",
    "terms": "ConceptList/Concept/TermList/Term/String",
}


def read_records(stream: BinaryIO, name: str) -> pl.DataFrame:
    paths = [etree.XPath(path) for path in PATHS.values()]
    rows = []
    for _, record in etree.iterparse(
        stream, tag=("DescriptorRecord", "SupplementalRecord"), resolve_entities=False
    ):
        ui, title, *lists = (
            [node.text.strip().lstrip("*") for node in path(record) if node.text] for path in paths
        )
        rows.append((ui[0], title[0], *lists))
        record.clear()
    return pl.DataFrame(rows, RECORDS, orient="row")
