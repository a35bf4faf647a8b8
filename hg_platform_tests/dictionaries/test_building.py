import gzip
import io
import shutil
import tarfile

import pytest

from hg_platform.dictionaries.building import build_dictionary
from hg_platform.dictionaries.dictionary import load_dictionary
from hg_platform.errors import InputError, ServiceError
from hg_platform.sample import Concept, write_mesh, write_sample
from hg_platform_tests.dictionaries.small_mesh import CONCEPTS, row_of
from hg_platform_tests.sources.web_server import ERROR_PAGE, HTML, serving


def test_unchanged_files_are_not_read_again(years):
    years.add(2024, CONCEPTS)
    shutil.rmtree(years.store.address)
    assert build_dictionary(years.store, str(years.mesh), years.stored) is years.stored


def test_the_content_decides_what_a_file_is(years):
    years.add(2024, CONCEPTS[::-1])
    first, years.stored = years.stored, None
    write_mesh(years.mesh, 2024, CONCEPTS)
    for number, path in enumerate(sorted(years.mesh.iterdir())):
        windows_text = b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n")
        (years.mesh / f"2024 file {number}.txt").write_bytes(gzip.compress(windows_text))
        path.unlink()
    (years.mesh / "notes.txt").write_text("Fetched on Monday.")
    years.build()
    assert (years.stored.year, years.stored.tables) == (2024, first.tables)


def test_the_newest_year_of_each_kind_wins(years):
    write_mesh(years.mesh, 2023, [Concept("D000001", "Older", [], ["T121"])])
    write_mesh(years.mesh, 2025, [Concept("D000001", "Old", [], ["T047"])])
    write_mesh(years.mesh, 2026, [Concept("D000001", "New")])
    (years.mesh / "d2026.bin").unlink()
    dictionary = years.build()
    assert dictionary.year == 2026
    assert dictionary.concepts["name", "semantic_types"].rows() == [("New", ["T047"])]


def test_types_come_from_the_umls_concept_that_bears_the_name(years):
    write_mesh(years.mesh, 2026, [Concept("D000001", "Oils"), Concept("C000001", "maxepa")])
    atoms = [("C0000001", "D000001", "MSH", "MH"), ("C0000002", "D000001", "MSH", "PEP")]
    atoms += [("C0000002", "C000001", "MSH", "NM"), ("C0000003", "D000001", "MSHFRE", "MH")]
    (years.mesh / "MRCONSO.RRF").write_text(
        "".join(
            f'{cui}|ENG|P|L1|PF|S1|Y|A1||M1|{ui}|{sab}|{tty}|{ui}|5" oil|0|N||\n'
            for cui, ui, sab, tty in atoms
        )
    )
    (years.mesh / "MRSTY.RRF").write_text("".join(f"C000000{n}|T00{n}|A1|Type|AT1||\n" for n in (1, 2, 3)))
    assert years.build().concepts["concept", "semantic_types"].rows() == [
        ("C000001", ["T002"]),
        ("D000001", ["T001"]),
    ]


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("desc2024.xml", lambda text: text[:-200], r"desc2024.xml, line \d+: the XML is cut off"),
        ("desc2024.xml", lambda text: text.replace("D000011<", "D11<"), "record 2: it has no D-UI"),
        ("desc2024.xml", lambda text: text.replace(">Lipids<", "><"), "record 1: it has no name"),
        (
            "supp2024.xml",
            lambda text: text.replace("*D000012", "oil"),
            "record 1: it refers to a malformed UI",
        ),
        ("supp2024.xml", lambda text: "<html>Not found</html>", "supp2024.xml is not .* starts with '<html>"),
        ("supp2024.xml", lambda text: "", "supp2024.xml is not .* empty"),
        (
            "d2024.bin",
            lambda text: text.rpartition("UI =")[0],
            r"d2024.bin, line \d+: this record needs one UI",
        ),
        ("d2024.bin", lambda text: text.replace("T116", "fat"), "d2024.bin, line 4: this is not a TUI"),
        ("d2024.bin", lambda text: text + "x" * (10 << 20), "runs past the limit"),
        (
            "desc2024.xml",
            lambda text: text.replace("?>", '?><!DOCTYPE a [<!ENTITY e "x">]>').replace("Lipids", "&e;"),
            "desc2024.xml.*entity",
        ),
    ],
)
def test_a_bad_file_fails_by_name_and_stores_nothing(years, name, damage, message):
    write_mesh(years.mesh, 2024, CONCEPTS)
    path = years.mesh / name
    path.write_text(damage(path.read_text("utf-8")), "utf-8")
    with pytest.raises(InputError, match=message):
        years.build()
    assert years.store.objects.list("dictionaries") == []


def test_only_the_descriptors_are_required(years):
    write_mesh(years.mesh, 2024, CONCEPTS)
    descriptors = years.mesh / "desc2024.xml"
    alone = load_dictionary(years.store, build_dictionary(years.store, str(descriptors), None))
    assert alone.resolve("fish oil") == "D000012"
    descriptors.unlink()
    with pytest.raises(InputError, match="holds no MeSH descriptors"):
        years.build()


def test_a_forced_build_repairs_a_damaged_table(years):
    before = years.add(2024, CONCEPTS).concepts
    years.store.objects.put(years.stored.tables["concepts"].key, b"damaged")
    assert years.build(force=True).concepts.equals(before)


def archived(name, content):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        tar.addfile(member, io.BytesIO(content))
    return archive.getvalue()


@pytest.fixture
def nlm(tmp_path):
    write_sample(tmp_path)
    files = {path.name: path.read_bytes() for path in (tmp_path / "mesh").iterdir()}
    with serving() as site:
        site.files = {
            "/mesh/MESH_FILES/xmlmesh/desc2025.gz": gzip.compress(files["desc2025.xml"]),
            "/mesh/MESH_FILES/xmlmesh/desc2026.gz": gzip.compress(files["desc2025.xml"]),
            "/mesh/MESH_FILES/xmlmesh/supp2026.xml": files["supp2025.xml"],
            "/mesh/2025/asciimesh/d2025.bin": files["d2025.bin"],
            "/mesh/2025/asciimesh/c2025.bin": files["c2025.bin"],
            "/mesh/semantic_network/sn_current.tgz": archived("2023AA/SRDEF", files["SRDEF"]),
            "/mesh/semantic_network/SemGroups.txt": files["SemGroups.txt"],
        }
        yield site


def test_nlm_gives_its_newest_year_with_archived_types(nlm, store):
    nlm.replies["/mesh/MESH_FILES/xmlmesh/supp2026.gz"] = [(200, HTML, ERROR_PAGE)]
    stored = build_dictionary(store, "nlm", None, nlm_url=f"{nlm.address}/mesh/")
    dictionary = load_dictionary(store, stored)
    assert dictionary.year == 2026
    assert row_of(dictionary, dictionary.resolve("velomab"))["semantic_types"] == ["T116", "T121"]
    assert dictionary.resolve_types(["dsyn", "Anatomy"]) == ("ANAT", "T047")
    assert build_dictionary(store, "nlm", stored, nlm_url=f"{nlm.address}/mesh") is stored


def test_nlm_may_lack_all_but_the_descriptors(nlm, store, caplog):
    nlm.files = {path: content for path, content in nlm.files.items() if "desc" in path}
    assert build_dictionary(store, "nlm", None, nlm_url=f"{nlm.address}/mesh/").year == 2026
    assert "has no MESH_FILES/xmlmesh/supp2026.gz" in caplog.text
    with pytest.raises(InputError, match="has no MESH_FILES") as refusal:
        build_dictionary(store, "nlm", None, nlm_url=nlm.address.replace("//", "//user:secret@"))
    assert "secret" not in str(refusal.value)


def test_a_failing_server_is_not_taken_for_a_missing_file(nlm, store, monkeypatch):
    monkeypatch.setattr("hg_platform.sources.retries.FIRST_PAUSE_SECONDS", 0)
    nlm.replies["/mesh/MESH_FILES/xmlmesh/supp2026.xml"] = [(503, {}, b"")] * 20
    with pytest.raises(ServiceError, match="503"):
        build_dictionary(store, "nlm", None, nlm_url=f"{nlm.address}/mesh/")
