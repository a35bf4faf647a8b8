"""PubMed XML: NLM's baseline and update files of any year, and efetch replies."""

import re
from collections.abc import Iterator
from pathlib import Path

from pygixml import XMLNode, XPathQuery, parse_string

from hg_platform.medline.events import FileContent
from hg_platform.medline.readers.collector import Collector, Kind, RecordError, Term, record_key
from hg_platform.sources.xml_records import XmlRecords

LAYOUTS = {
    "PubmedArticleSet": ("PubmedArticle", "PubmedBookArticle", "DeleteCitation", "DeleteDocument"),
    "MedlineCitationSet": ("MedlineCitation", "DeleteCitation"),
    "PubmedBookArticleSet": ("PubmedBookArticle",),
}
SKIPPED = {"PubmedBookArticle": "book", "DeleteDocument": "book deletion"}

# XML cannot hold this character, so one query can return all of a record's single fields.
SEPARATOR = "\x1f"
FIELDS = XPathQuery(
    "concat({})".format(
        f", '{SEPARATOR}', ".join(
            (
                "PMID",
                "PMID/@Version",
                "Article/Journal/JournalIssue/PubDate/*[self::Year or self::MedlineDate]",
                "Article/ArticleTitle",
                "Article/Journal/Title",
                # Until 2009, each kind of link was an element of its own.
                "boolean(CommentsCorrectionsList/*[@RefType = 'RetractionIn'] or CommentsCorrections/RetractionIn)",
                "boolean(Article and not(PMID[2]) and not(../self::PubmedArticle/MedlineCitation[2]))",
            )
        )
    )
)
TERM_LISTS = XPathQuery("Article/PublicationTypeList | ChemicalList | SupplMeshList | MeshHeadingList")
PMIDS = XPathQuery("PMID")

KINDS = {
    "DescriptorName": Kind.DESCRIPTOR,
    "QualifierName": Kind.QUALIFIER,
    "NameOfSubstance": Kind.SUBSTANCE,
    "SupplMeshName": Kind.SUBSTANCE,
    "PublicationType": Kind.PUBLICATION_TYPE,
}
UIS = {
    Kind.DESCRIPTOR: re.compile(r"D[0-9]{6}(?:[0-9]{3})?"),
    Kind.SUBSTANCE: re.compile(r"[CD][0-9]{6}(?:[0-9]{3})?"),
}
OTHER_TAGS = {
    *("MeshHeadingList", "MeshHeading", "ChemicalList", "Chemical", "RegistryNumber", "CASRegistryNumber"),
    *("SupplMeshList", "PublicationTypeList"),
}
TAG = re.compile(r"[^\s/>]*")


def read_xml(path: Path, name: str) -> FileContent:
    records = XmlRecords(path, LAYOUTS, name)
    collector = Collector(_terms)
    deletions: list[tuple[int, int]] = []
    document = 0
    try:
        for record in records:
            if records.document != document:
                collector.delete(deletions)
                deletions, document = [], records.document
            tag = record.name
            if tag in SKIPPED:
                collector.skipped[SKIPPED[tag]] += 1
            elif tag == "DeleteCitation":
                deletions += _deleted(record)
            else:
                _add(collector, record if tag == "MedlineCitation" else record.child("MedlineCitation"))
    except RecordError as error:
        raise records.refusal(str(error)) from None
    collector.delete(deletions)
    return collector.content()


def _add(collector: Collector, citation: XMLNode) -> None:
    if not citation:
        raise RecordError("it has no <MedlineCitation>")
    pmid, version, date, title, journal, retracted, whole = FIELDS.evaluate_string(citation).split(SEPARATOR)
    key = record_key(pmid, version)
    if whole != "true":
        raise RecordError(f"PMID {key[0]} must have one <MedlineCitation>, with one <PMID> and an <Article>")
    # Walking the lists from Python would cost more than all the rest. pugixml writes them out in one regular
    # form, where `</` can only start a closing tag, and only the pieces that are new get parsed.
    lists = "".join([found.node.to_string("") for found in TERM_LISTS.evaluate_node_set(citation)])
    collector.add(key, date, title, journal, retracted == "true", lists.split("</"))


def _deleted(block: XMLNode) -> Iterator[tuple[int, int]]:
    for found in PMIDS.evaluate_node_set(block):
        yield record_key(found.node.text(), found.node.attribute("Version").value or "")


def _terms(piece: str) -> Iterator[Term]:
    """The terms that open between one closing tag and the next."""
    for opened in piece.split("<")[1:]:
        tag = TAG.match(opened)[0]  # type: ignore[index]
        if tag in KINDS:
            document = parse_string(f"<{opened}" if opened.rstrip().endswith("/>") else f"<{opened}</{tag}>")
            yield from _term(KINDS[tag], document.root)
        elif tag not in OTHER_TAGS:
            raise RecordError(f"<{tag}> has no place among headings, substances or publication types")


def _term(kind: Kind, element: XMLNode) -> Iterator[Term]:
    name = " ".join(element.text().split())
    ui = (element.attribute("UI").value or "").strip() or None
    if ui and kind in UIS and not UIS[kind].fullmatch(ui):
        raise RecordError(f"{ui[:40]!r} is not the UI of a <{element.name}>")
    if kind is Kind.DESCRIPTOR and not (ui or name):
        raise RecordError("a heading has neither a UI nor a name")
    if kind is Kind.SUBSTANCE and ui and ui.startswith("D"):
        return
    if name or (ui and kind in UIS):
        yield Term(kind, name, ui, element.attribute("MajorTopicYN").value == "Y")
