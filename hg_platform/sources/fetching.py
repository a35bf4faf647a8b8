"""A source's file as a checked local path, or as bytes."""

import hashlib
import re
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePosixPath

from hg_platform.errors import InputError, ServiceError
from hg_platform.sources.addresses import public_address, scheme_of, transport_for
from hg_platform.sources.files import SourceFile, TransientError
from hg_platform.sources.retries import retried

MAX_DOWNLOAD_BYTES = 8 << 30
MAX_CHECKSUM_BYTES = 1 << 16
# NLM writes `MD5(name)= digits`, and md5sum writes `digits  name`.
CHECKSUM = re.compile(rb"(?:^|= *)([0-9a-f]{32})\b", re.IGNORECASE | re.MULTILINE)
WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body)\b", re.I)


class ChecksumError(TransientError):
    """The bytes differ from their .md5."""


@contextmanager
def fetched(file: SourceFile) -> Iterator[Path]:
    """The file itself, or a download that is removed afterwards."""
    with fetched_with_md5(file) as (path, _):
        yield path


@contextmanager
def fetched_with_md5(file: SourceFile) -> Iterator[tuple[Path, str]]:
    try:
        if not scheme_of(file.address):
            yield Path(file.address), _checked_md5(file, _blocks(file.address))
            return
        with tempfile.TemporaryDirectory(prefix="hg-platform-") as folder:
            path = Path(folder, PurePosixPath(file.name).name)
            yield path, _download(file, path)
    except ChecksumError as error:
        raise InputError(f"{error} Replace the file with a sound copy, or correct its .md5.") from None


@retried
def read_bytes(address: str, limit: int) -> bytes:
    """One small file."""
    return b"".join(_blocks(address, limit))


@retried
def _download(file: SourceFile, path: Path) -> str:
    def saved() -> Iterator[bytes]:
        with path.open("wb") as copy:
            for block in _blocks(file.address, MAX_DOWNLOAD_BYTES):
                copy.write(block)
                yield block

    try:
        return _checked_md5(file, saved())
    except OSError as error:
        raise ServiceError(f"Cannot save {file.name} in {path.parent}: {error.strerror}.") from error


def _checked_md5(file: SourceFile, blocks: Iterator[bytes]) -> str:
    md5 = hashlib.md5(usedforsecurity=False)
    for block in blocks:
        md5.update(block)
    found = md5.hexdigest()
    if file.md5_address and found != (stated := _stated_md5(file.md5_address)):
        raise ChecksumError(f"{file.name} has the MD5 {found}, but its .md5 says {stated}.")
    return found


def _stated_md5(address: str) -> str:
    match = CHECKSUM.search(b"".join(_blocks(address, MAX_CHECKSUM_BYTES)))
    if not match:
        raise ChecksumError(f"{public_address(address)} holds no MD5.")
    return match[1].decode().lower()


def _blocks(address: str, limit: float = float("inf")) -> Iterator[bytes]:
    size = 0
    with closing(transport_for(address).blocks(address)) as blocks:
        for block in blocks:
            if not size and scheme_of(address).startswith("http") and WEB_PAGE.match(block):
                raise TransientError(f"{public_address(address)} gave a web page in place of the file.")
            size += len(block)
            if size > limit:
                raise InputError(f"{public_address(address)} is over the limit of {limit:,} bytes.")
            yield block
