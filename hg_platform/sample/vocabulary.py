"""The sample's invented MeSH: eight topics, each with diseases, drugs, proteins and processes."""

from dataclasses import dataclass

from hg_platform.sample.writers import Concept

# Far above any number that NLM has given out.
FIRST_NUMBER = 900_000
ORGANS = ("Velmar", "Tarsine", "Quillon", "Brindle", "Ossary", "Lumen", "Cordwain", "Fennic")
STEMS = ("Velo", "Tarsi", "Quila", "Brino", "Osso", "Lumi", "Cordo", "Fenni")

GROUPS = {
    "ANAT": "Anatomy",
    "CHEM": "Chemicals & Drugs",
    "DISO": "Disorders",
    "LIVB": "Living Beings",
    "PHYS": "Physiology",
    "PROC": "Procedures",
}
# TUI, name, abbreviation, group and definition.
SEMANTIC_TYPES = (
    ("T016", "Human", "humn", "LIVB", "A person."),
    ("T023", "Body Part, Organ, or Organ Component", "bpoc", "ANAT", "An organ, or a part of one."),
    ("T025", "Cell", "cell", "ANAT", "The smallest living unit of a body."),
    ("T032", "Organism Attribute", "orga", "PHYS", "A trait of a living thing, such as its sex."),
    ("T042", "Organ or Tissue Function", "ortf", "PHYS", "Work that an organ or a tissue does."),
    ("T043", "Cell Function", "celf", "PHYS", "Work that a cell does."),
    ("T047", "Disease or Syndrome", "dsyn", "DISO", "An illness, or signs that come together as one."),
    ("T060", "Diagnostic Procedure", "diap", "PROC", "A way to find out what ails a patient."),
    ("T116", "Amino Acid, Peptide, or Protein", "aapp", "CHEM", "A molecule built of amino acids."),
    ("T121", "Pharmacologic Substance", "phsu", "CHEM", "A substance given to treat or prevent illness."),
    ("T126", "Enzyme", "enzy", "CHEM", "A protein that speeds a reaction."),
    ("T184", "Sign or Symptom", "sosy", "DISO", "What a patient feels or a doctor sees."),
)

CHECK_TAGS = (
    Concept("D006801", "Humans", ["B01"], ["T016"]),
    Concept("D005260", "Female", [], ["T032"]),
    Concept("D008297", "Male", [], ["T032"]),
)


@dataclass(frozen=True)
class Family:
    """Each topic has a parent concept of this family, named by the first pattern, and its children."""

    branch: str
    semantic_types: tuple[str, ...]
    qualifiers: tuple[str, ...]
    names: tuple[str, ...]


FAMILIES = (
    Family(
        "C",
        ("T047",),
        ("drug therapy", "physiopathology", "chemically induced"),
        ("{organ} Diseases", "{organ} Syndrome", "{organ} Fever", "{organ} Atrophy, Juvenile"),
    ),
    Family(
        "D",
        ("T121",),
        ("therapeutic use", "pharmacology", "adverse effects"),
        ("{organ} Agents", "{stem}xetine", "{stem}prazole", "{stem}mycin"),
    ),
    Family(
        "G",
        ("T042",),
        ("physiology", "drug effects"),
        ("{organ} Physiology", "{organ} Flow", "{organ} Tone", "{organ} Clearance"),
    ),
    Family(
        "D1",
        ("T116", "T126"),
        ("metabolism",),
        ("{organ} Enzymes", "{stem}kinase", "{stem}lase", "{stem}synthase"),
    ),
    Family("A", ("T023",), ("physiology",), ("{organ} Gland", "{organ} Duct", "{organ} Cortex")),
    Family("A1", ("T025",), ("drug effects",), ("{organ} Cells", "{stem}cytes", "{stem}blasts")),
    Family("G1", ("T043",), ("physiology",), ("{organ} Signalling", "{organ} Secretion")),
    Family("C1", ("T184",), ("drug therapy",), ("{organ} Pain", "{organ} Cramp")),
    Family("E", ("T060",), (), ("{organ} Imaging", "{stem}graphy")),
)


@dataclass(frozen=True)
class Topic:
    descriptors: tuple[Concept, ...]
    """The commonest first."""
    supplementary: tuple[Concept, ...]


def _topic(number: int) -> Topic:
    words = {"organ": ORGANS[number], "stem": STEMS[number]}
    first = FIRST_NUMBER + 100 * number
    members = []
    for rank, family in enumerate(FAMILIES):
        root = f"{family.branch.ljust(2, '0')}{number + 1}"
        for place, pattern in enumerate(family.names):
            name = pattern.format(**words)
            concept = Concept(
                f"D{first + 10 * rank + place}",
                name,
                [f"{root}.{place}00" if place else root],
                family.semantic_types,
                [name.replace("Syndrome", "Disease")] if "Syndrome" in name else [],
                pharmacological_actions=[f"D{first + 10 * rank}"] if place and family.branch == "D" else [],
            )
            members.append((place or len(FAMILIES), rank, concept))
    supplementary = (
        Concept(f"C{first}", f"{STEMS[number].lower()}mab", [], ["T116", "T121"], [], [f"D{first + 10}"]),
        Concept(f"C{first + 1}", f"{STEMS[number].upper()}1 protein", mapped_headings=[f"D{first + 30}"]),
    )
    return Topic(tuple(concept for *_, concept in sorted(members)), supplementary)


TOPICS = tuple(_topic(number) for number in range(len(ORGANS)))
CONCEPTS = (*CHECK_TAGS, *(each for topic in TOPICS for each in (*topic.descriptors, *topic.supplementary)))
BY_NAME = {concept.name: concept for concept in CONCEPTS}
QUALIFIERS = {family.semantic_types: family.qualifiers for family in FAMILIES}
