"""Source files as stored events. Nothing here commits.

Each file that is read leaves a receipt, so an interrupted load goes on where it stopped, and workers on
several machines share their work without a lock.
"""

import logging
import multiprocessing
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path

from hg_platform.errors import InputError
from hg_platform.medline.readers import read_file
from hg_platform.sources import SourceFile
from hg_platform.sources.fetching import fetched_with_md5
from hg_platform.storage.frames import add_frame
from hg_platform.storage.manifest import ParsedFile, digest
from hg_platform.storage.objects import MissingObjectError
from hg_platform.storage.store import DamagedObjectError, Store, parse_record

RECEIPTS = "receipts"
PARSED = "parsed"


def parse_files(
    store: Store, files: Sequence[SourceFile], known: Mapping[str, ParsedFile], workers: int
) -> list[ParsedFile]:
    done = _done(store, files, known)
    return [done.get(file.name) or parse_again(store, file) for file in files]


def unparsed(store: Store, files: Sequence[SourceFile], known: Mapping[str, ParsedFile]) -> list[SourceFile]:
    done = _done(store, files, known)
    return [file for file in files if file.name not in done]


def receipts(store: Store) -> list[tuple[str, ParsedFile]]:
    return [
        (i.key, parse_record(ParsedFile, store.objects.get(i.key), i.key))
        for i in store.objects.list(RECEIPTS + "/")
    ]


def parse_again(store: Store, file: SourceFile) -> ParsedFile:
    with fetched_with_md5(file) as (path, md5):
        content = read_file(path, file.name)
    pmids = content.events["pmid"].to_numpy()
    parsed = ParsedFile(
        name=file.name,
        fingerprint=file.fingerprint,
        md5=md5,
        events=add_frame(store, PARSED, content.events),
        names=add_frame(store, PARSED, content.names),
        counts=content.counts,
        first_pmid=int(pmids.min()) if len(pmids) else 0,
        last_pmid=int(pmids.max(initial=0)),
    )
    store.objects.put(
        f"{RECEIPTS}/{digest(file.name, file.fingerprint)}.json", parsed.model_dump_json().encode()
    )
    return parsed


def _done(
    store: Store, files: Sequence[SourceFile], known: Mapping[str, ParsedFile]
) -> dict[str, ParsedFile]:
    seen = {(p.name, p.fingerprint): p for p in [*(r for _, r in receipts(store)), *known.values()]}
    return {f.name: seen[f.name, f.fingerprint] for f in files if (f.name, f.fingerprint) in seen}
