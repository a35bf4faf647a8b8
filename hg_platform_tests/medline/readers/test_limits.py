import gzip
import re
import subprocess
import sys

import pytest

from hg_platform.errors import InputError
from hg_platform_tests.medline.readers.documents import article, article_set, read, rows
from hg_platform_tests.sources.web_server import serving

MEMORY_CAP_MB = 500
# The high-water mark, since a child inherits its parent's ru_maxrss.
MEASURED_READ = """
import pathlib, sys
from hg_platform.errors import InputError
from hg_platform.medline.readers import read_file
try:
    print(read_file(pathlib.Path(sys.argv[1]), "given.name").counts.records, "records")
except InputError as error:
    print(error)
print(pathlib.Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
"""


def outcome_within_the_cap(path):
    outcome, peak_kb = subprocess.check_output(
        [sys.executable, "-c", MEASURED_READ, path], text=True
    ).splitlines()
    assert int(peak_kb) < MEMORY_CAP_MB << 10
    return outcome


def test_no_dtd_or_entity_is_fetched_or_expanded():
    with serving() as site:
        dtd = f'<!DOCTYPE PubmedArticleSet SYSTEM "{site.address}/pubmed.dtd"'
        records = f"<PubmedArticleSet>{article(title='&own;')}</PubmedArticleSet>"
        assert rows(f"{dtd}>{records.replace('&own;', 'plain')}")[0]["title"] == "plain"
        for subset in ("", '<!ENTITY own "text">', f'<!ENTITY own SYSTEM "{site.address}/text">'):
            with pytest.raises(InputError, match="line 1: the entity &own; is not read"):
                read(f"{dtd} [{subset}]>{records}")
    assert site.requests == []


def test_damage_within_gzip_is_caught():
    packed = bytearray(gzip.compress(article_set(article()).encode(), compresslevel=0))
    packed[packed.index(b"1990")] = ord("2")
    with pytest.raises(
        InputError, match=r"given.name, after [\d,]+ bytes of content: the gzip data is corrupt"
    ):
        read(packed)


def test_deep_nesting_is_read_without_recursion():
    title = "<i>" * 100_000 + "deep" + "</i>" * 100_000
    assert rows(article_set(article(), article(title=title)))[1]["title"] == "deep"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
class TestUnderAMemoryCap:
    @pytest.mark.parametrize(
        ("start", "filling", "message"),
        [
            (b"<PubmedArticleSet><PubmedArticle>", b"<a/>", "line 1: .* limit of 16 MB"),
            (b"<PubmedArticleSet><!--", b"</PubmedArticle>", "line 1: .* limit of 16 MB"),
            (b"<PubmedArticleSet>", article(data="a" * 99_999).encode(), "expands over 200 times"),
            (b"PMID- 1\nAB  - ", b"a", "line 2: the line is over 16 MB"),
            (b"PMID- 1\n", b"MH  - a\n", "line 1: the record is over"),
            (b"PMID- 1\n", b"\n", "line 1: the record is over"),
        ],
        ids=range(6),
    )
    def test_endless_input_is_refused(self, tmp_path, start, filling, message):
        member = gzip.compress(filling * ((4 << 20) // len(filling)))
        (tmp_path / "endless").write_bytes(gzip.compress(start) + member * 1000)
        assert re.search(message, outcome_within_the_cap(tmp_path / "endless"))

    def test_the_largest_record_is_read(self, tmp_path):
        (tmp_path / "large").write_text(article_set(article(data="<a/>" * (15 << 18))))
        assert outcome_within_the_cap(tmp_path / "large") == "1 records"

    def test_a_whole_baseline_file_is_read(self, data):
        assert outcome_within_the_cap(data / "mirror/baseline/pubmed26n0001.xml.gz") == "30000 records"
