import os
import pickle
import subprocess
import sys

import pytest

from hg_platform.errors import InputError
from hg_platform.sources import fetched, list_files, read_bytes
from hg_platform.storage.store import Store
from hg_platform_tests.sources.web_server import nlm_md5

FIRST = "baseline/pubmed26n0001.xml.gz"
SECOND = "updatefiles/pubmed26n0002.xml.gz"


@pytest.fixture(params=["folder", "web", pytest.param("s3", marks=pytest.mark.slow)])
def source_of(request, tmp_path, site):
    """Puts files in a source, and returns its address."""
    if request.param == "web":
        return lambda files: (
            site.files.update({f"/pub/{k}": v for k, v in files.items()}) or f"{site.address}/pub"
        )
    address = request.getfixturevalue("s3_address") if request.param == "s3" else str(tmp_path / "source")
    objects = Store(address, tmp_path / "cache").objects

    def put(files):
        for name, content in files.items():
            objects.put(name, content)
        return address

    return put


def names(source):
    return [file.name for file in list_files(str(source))]


def content(file):
    with fetched(file) as path:
        return path.read_bytes()


def test_a_mirror_is_its_numbered_files(source_of):
    others = [
        "baseline/README.txt",
        "baseline/notes.xml",
        "updatefiles/pubmed26n0002_stats.html",
        "J_Medline.gz",
    ]
    source = source_of(
        {FIRST: b"1", f"{FIRST}.md5": nlm_md5("x", b"1"), SECOND: b"2"} | dict.fromkeys(others, b"x")
    )
    files = list_files(source)
    assert [(file.name, bool(file.md5_address), content(file)) for file in files] == [
        (FIRST, True, b"1"),
        (SECOND, False, b"2"),
    ]
    assert pickle.loads(pickle.dumps(files)) == files == list_files(source + "/")


def test_a_collection_is_everything_but_sidecars(source_of):
    sidecars = [
        ".DS_Store",
        "README.md",
        "a.xml.part",
        "b.xml.crdownload",
        "Thumbs.db",
        "c.xml~",
        "index.html",
    ]
    data = {"export #1 é.nbib": b"text", "no-extension": b"xml"}
    files = list_files(source_of(data | dict.fromkeys(sidecars, b"x")))
    assert {file.name: content(file) for file in files} == data


def test_a_single_file_has_its_bare_name_and_its_checksum(source_of):
    source = source_of({FIRST: b"damaged", f"{FIRST}.md5": nlm_md5("x", b"1")})
    (file,) = list_files(f"{source}/{FIRST}")
    assert file.name == "pubmed26n0001.xml.gz"
    with pytest.raises(
        InputError, match=r"pubmed26n0001.xml.gz has the MD5 \w{32}, but its .md5 says c4ca42"
    ):
        content(file)


def test_only_a_changed_file_gets_a_new_fingerprint(source_of):
    before = list_files(source_of({FIRST: b"1", SECOND: b"2"}))
    after = list_files(source_of({SECOND: b"22"}))
    assert [old.fingerprint == new.fingerprint for old, new in zip(before, after, strict=True)] == [
        True,
        False,
    ]


def test_a_missing_source_is_an_error(source_of):
    missing = source_of({"absent.xml": b"1"}) + "/absent"
    with pytest.raises(InputError, match="/absent"):
        list_files(missing)
    with pytest.raises(InputError, match="/absent"):
        read_bytes(missing, 10)


def test_a_small_file_is_read_up_to_a_limit(source_of):
    address = source_of({"pairs.csv": b"12345"}) + "/pairs.csv"
    assert read_bytes(address, 5) == b"12345"
    with pytest.raises(InputError, match="over the limit of 4 bytes"):
        read_bytes(address, 4)


def test_a_rewrite_that_keeps_size_and_date_is_noticed(tmp_path):
    path = tmp_path / "a.xml"
    path.write_text("1")
    before, status = list_files(str(path)), path.stat()
    while path.stat().st_ctime_ns == status.st_ctime_ns:
        path.write_text("2")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert list_files(str(path)) != before


def test_folders_are_entered_once_through_links_and_hidden_ones_never(tmp_path):
    for name in ("source/a/1.xml", "source/.git/2.xml", "source/__MACOSX/3.xml", "elsewhere/4.xml"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    (tmp_path / "source/a/loop").symlink_to(tmp_path / "source")
    (tmp_path / "source/linked").symlink_to(tmp_path / "elsewhere")
    assert names(tmp_path / "source") == ["a/1.xml", "linked/4.xml"]


def test_an_empty_baseline_folder_still_makes_a_mirror(tmp_path):
    (tmp_path / "baseline").mkdir()
    (tmp_path / "export.xml").touch()
    assert names(tmp_path) == []


def test_a_broken_link_or_a_pipe_is_not_passed_over(tmp_path):
    (tmp_path / "a.xml").symlink_to(tmp_path / "gone")
    with pytest.raises(InputError, match=r"a\.xml: No such file"):
        names(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="is a pipe"):
        names(tmp_path / "pipe")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_name_that_cannot_be_stored_is_refused(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.xml")).touch()
    with pytest.raises(InputError, match=r"caf.*\.xml' is not UTF-8"):
        names(tmp_path)


@pytest.mark.parametrize(
    ("source", "message"), [("", "empty"), ("ftp://me:secret@127.0.0.1/", "ftp://127.0.0.1/")]
)
def test_an_unusable_address_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        list_files(source)


def test_listing_a_folder_loads_no_heavy_library(tmp_path):
    script = "import sys, hg_platform.sources as s; s.list_files('.'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split()
    assert not {"polars", "numpy", "boto3", "requests", "lxml"} & set(loaded)
