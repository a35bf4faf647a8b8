import gzip
import hashlib
import socket
import traceback

import pytest

from hg_platform.errors import HgError, InputError, ServiceError
from hg_platform.sources import fetched, fetching, list_files, public_address
from hg_platform.sources.index_pages import read_index
from hg_platform_tests.sources.web_server import ERROR_PAGE, HTML

PATH = "/baseline/pubmed26n0001.xml.gz"
CONTENT = gzip.compress(b"<PubmedArticleSet/>")
FAILURES = {
    "rate limit": (429, {}, b'{"error":"API rate limit exceeded"}'),
    "server error": (503, HTML, ERROR_PAGE),
    "cut connection": (200, {"Content-Length": len(CONTENT)}, CONTENT[:10]),
    "damaged": (200, {}, CONTENT[::-1]),
    "error page": (200, HTML, ERROR_PAGE),
}


@pytest.fixture
def file(site):
    site.publish(PATH, CONTENT)
    return list_files(site.address)[0]


def download(file):
    with fetched(file) as path:
        content = path.read_bytes()
    assert not path.parent.exists()
    return content


@pytest.mark.parametrize("failure", FAILURES)
def test_a_failed_download_is_tried_again_after_growing_pauses(site, file, pauses, failure):
    site.replies[PATH] = [FAILURES[failure]] * 3
    assert download(file) == CONTENT
    assert pauses == [1, 2, 4]


@pytest.mark.parametrize(
    ("failure", "kind", "message"),
    [
        ("rate limit", ServiceError, "429"),
        ("cut connection", ServiceError, "connection failed"),
        ("damaged", InputError, "its .md5 says"),
        ("error page", ServiceError, "a web page in place of the file"),
    ],
)
def test_a_lasting_failure_names_the_file(site, file, failure, kind, message):
    site.replies[PATH] = [FAILURES[failure]] * 6
    with pytest.raises(kind, match=f"pubmed26n0001.xml.gz.*{message}"):
        download(file)


def test_the_servers_pause_is_honoured_within_reason(site, file, pauses):
    site.replies[PATH] = [(429, {"Retry-After": seconds}, b"") for seconds in (30, 86400)]
    download(file)
    assert pauses == [30, 120]


def test_a_refusal_is_not_tried_again(site, file, pauses):
    site.replies[PATH] = [(403, {}, b"")]
    with pytest.raises(InputError, match="403"):
        download(file)
    assert not pauses


def test_a_gzip_file_that_is_labelled_as_an_encoding_stays_as_it_is(site, file):
    site.replies[PATH] = [(200, {"Content-Encoding": "gzip"}, CONTENT)]
    assert download(file) == CONTENT


def test_a_checksum_may_be_in_md5sums_layout_but_must_be_one(site, file):
    site.files[f"{PATH}.md5"] = f"{hashlib.md5(CONTENT).hexdigest().upper()} *name\r\n".encode()
    assert download(file) == CONTENT
    site.files[f"{PATH}.md5"] = b""
    with pytest.raises(InputError, match="holds no MD5"):
        download(file)


def test_a_download_has_a_limit(file, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_DOWNLOAD_BYTES", 10)
    with pytest.raises(InputError, match="over the limit"):
        download(file)


def test_a_poll_reads_only_the_index_pages(site, file):
    site.files |= {"/updatefiles/pubmed26n0002.xml.gz": b"2", "/other/pubmed26n0003.xml.gz": b"3"}
    site.requests.clear()
    site.date = "2026-02-01 09:00"
    assert list_files(site.address)[0].fingerprint != file.fingerprint
    assert site.requests == ["/", "/baseline/", "/updatefiles/"]


def test_a_server_that_gives_no_dates_or_tags_is_fingerprinted_by_content(site, file):
    site.date = ""
    site.replies[PATH] = [(200, {}, body) for body in (b"1", b"1", b"2")]
    first, same, changed = (list_files(site.address)[0].fingerprint for _ in range(3))
    assert first == same != changed


@pytest.mark.parametrize("page", ["/", "/baseline/"])
def test_an_error_page_is_not_an_empty_listing(site, file, page):
    site.replies[page] = [(200, HTML, ERROR_PAGE)]
    with pytest.raises(InputError, match="not a listing of files"):
        list_files(site.address)


def test_an_error_page_in_place_of_a_named_file_is_not_taken_for_its_folder(site, file):
    site.replies[PATH] = [(200, HTML, b"<html>Not found. Try <a href='other.xml.gz'>this</a>.</html>")]
    with pytest.raises(InputError, match="web page"):
        list_files(site.address + PATH)


@pytest.mark.parametrize(
    ("row", "stamp"),
    [
        ('<pre><a href="a.gz">a.gz</a>   2026-01-29 14:48   19M  \n</pre>', "2026-01-29 14:48 19M"),
        (
            '<pre><a href="/pub/a.gz">a.gz</a>  29-Jan-2026 14:48  19000123\n</pre>',
            "29-Jan-2026 14:48 19000123",
        ),
        (
            '<table><tr><td><a href="./a.gz">a</a><td>2026-01-29 14:48 <td> 1.2K</table>',
            "2026-01-29 14:48 1.2K",
        ),
        ('<ul><li><a href="a.gz">a.gz</a></li></ul>', None),
    ],
)
def test_index_pages_give_only_what_is_inside_the_folder(row, stamp):
    away = [
        "../b.gz",
        "/b.gz",
        "//127.0.0.2/pub/b.gz",
        "%2e%2e/b.gz",
        "x/b.gz",
        "x%2Fb.gz",
        "?C=N",
        "http://[",
    ]
    page = "".join(f'<a href="{href}">link</a>' for href in away) + row
    assert read_index(page.encode(), "http://127.0.0.1/pub/") == {"a.gz": stamp}


def test_credentials_reach_the_server_and_nothing_else(site, caplog):
    site.publish(PATH, CONTENT)
    (file,) = list_files(site.address.replace("//", "//me:secret@") + "/?token=secret")
    site.replies[PATH] = [FAILURES["server error"]] + [FAILURES["cut connection"]] * 5
    with pytest.raises(HgError) as failure:
        download(file)
    assert site.credentials == {("Basic bWU6c2VjcmV0", "token=secret")}
    assert "secret" not in "".join([*traceback.format_exception(failure.value), caplog.text, repr(file)])


def test_a_server_that_is_down_is_a_service_error():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))  # Holding the port keeps any other server from getting it.
        site = f"http://127.0.0.1:{deaf.getsockname()[1]}/"
        address = f"{site}?token=secret"
        with pytest.raises(ServiceError, match=f"{site}: the connection failed") as failure:
            list_files(address)
    assert "secret" not in "".join(traceback.format_exception(failure.value))


@pytest.mark.parametrize(
    ("address", "public"),
    [
        ("https://me:pw@host:8080/a?sig=1#part", "https://host:8080/a"),
        ("https://token@host/a@b", "https://host/a@b"),
        ("https://host:8080/a@b", "https://host:8080/a@b"),
        ("https://me:p/w?#@x@host/a", "https://host/a"),
        ("http://[::1]:80/a?b=c@d", "http://[::1]:80/a"),
        ("s3://key:pw@bucket/a", "s3://bucket/a"),
        ("s3://bucket/what?#.xml", "s3://bucket/what?#.xml"),
        ("folder/a@b?.xml", "folder/a@b?.xml"),
    ],
)
def test_public_addresses(address, public):
    assert public_address(address) == public
