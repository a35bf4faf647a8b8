"""The MEDLINE reader against its peers, on one core, and a load of several files on all cores.

The peers are not dependencies: `pip install pubmedparser2==2.1.3 pubmed-parser==0.5.1`.
"""

import argparse
import multiprocessing
import os
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from benchmarks.data import DATA

FILES = (DATA / "mirror/baseline/pubmed26n0001.xml.gz", DATA / "mirror/updatefiles/pubmed26n0003.xml.gz")
CITATION = "/PubmedArticle/MedlineCitation"
HEADING = f"{CITATION}/MeshHeadingList/MeshHeading"
# As near as it comes: it gives only an element's first attribute, and nothing for a second path to the same
# element, so it is spared versions and major topics. It also leaves markup and entities in the text.
SAME_FIELDS = {
    "root": "/PubmedArticleSet",
    "key": f"{CITATION}/PMID",
    "date": f"{CITATION}/Article/Journal/JournalIssue/PubDate/{{Year,MedlineDate}}",
    "journal": f"{CITATION}/Article/Journal/Title",
    "title": f"{CITATION}/Article/ArticleTitle",
    "types": f"{CITATION}/Article/PublicationTypeList/PublicationType/@UI",
    "substances": f"{CITATION}/ChemicalList/Chemical/NameOfSubstance/@UI",
    "supplementary": f"{CITATION}/SupplMeshList/SupplMeshName/@UI",
    "links": f"{CITATION}/CommentsCorrectionsList/CommentsCorrections/@RefType",
    "descriptors": f"{HEADING}/DescriptorName/@UI",
    "qualifiers": f"{HEADING}/QualifierName/@UI",
}


def ours():
    from hg_platform.medline.readers import read_file

    return lambda path: read_file(path, path.name).counts.records


def pubmedparser2():
    import pubmedparser

    def read(path):
        with tempfile.TemporaryDirectory() as folder:
            pubmedparser.read_xml(
                [str(path)], SAME_FIELDS, folder, relative_to_default_data=False, n_threads=1
            )
            return Path(folder, "journal.tsv").read_bytes().count(b"\n") - 1

    return read


def pubmed_parser():
    from pubmed_parser import parse_medline_xml

    return lambda path: sum(1 for _ in parse_medline_xml(str(path)))


def measure(reader, path):
    """Processor seconds without the imports, records, and the process's peak memory in MB."""
    os.environ["POLARS_MAX_THREADS"] = "1"
    read = reader()
    start = time.process_time()
    records = read(path)
    return time.process_time() - start, records, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10


def in_new_process(*call):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(*call).result()


def compare(rounds, readers):
    for path in FILES:
        runs = [[in_new_process(measure, reader, path) for reader in readers] for _ in range(rounds)]
        best = [min(results) for results in zip(*runs, strict=True)]
        for reader, (seconds, records, memory) in zip(readers, best, strict=True):
            print(
                f"{path.name}  {reader.__name__:14} {seconds:5.2f} s  {seconds / best[0][0]:4.1f}x  "
                f"{records:,} records  {memory} MB"
            )


def load(copies):
    from hg_platform.medline.parsing import parse_files
    from hg_platform.sources import list_files
    from hg_platform.storage.store import Store

    originals = [file for path in FILES for file in list_files(str(path))]
    files = [replace(file, name=f"{copy}/{file.name}") for copy in range(copies) for file in originals]
    for workers in sorted({1, os.cpu_count()}):
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            parsed = parse_files(Store(folder, Path(folder, "cache")), files, {}, workers)
            seconds = time.perf_counter() - start
        rate = sum(file.counts.records for file in parsed) / seconds
        print(f"{len(files)} files stored by {workers} workers: {seconds:.1f} s, {rate:,.0f} records/s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--copies", type=int, default=6, help="of each file, in the load")
    options = parser.parse_args()
    compare(options.rounds, (ours, pubmedparser2, pubmed_parser))
    load(options.copies)
