"""Checksummed objects, and the one pointer swap that commits them."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from hg_platform.errors import HgError, ServiceError
from hg_platform.storage.folder import FolderObjects
from hg_platform.storage.manifest import FORMAT_VERSION, Record, Ref, State
from hg_platform.storage.objects import ConflictError, MissingObjectError, Objects

STATE_POINTER = "state.json"
COMMIT_ATTEMPTS = 20
REPAIR_HINT = "Run `hg-platform verify --repair`."

R = TypeVar("R", bound=Record)


class DamagedObjectError(HgError):
    """An object is missing, or differs from its checksum."""


class Pointer(Record):
    format_version: int = FORMAT_VERSION
    manifest: Ref


def parse_record(kind: type[R], data: bytes, address: str) -> R:
    """Read a stored JSON document, refusing one that a newer release wrote."""
    try:
        document = json.loads(data)
        version = document.get("format_version", FORMAT_VERSION)
        if version > FORMAT_VERSION:
            raise HgError(
                f"{address} has format version {version}, and this release reads up to {FORMAT_VERSION}. "
                "Upgrade hg-platform."
            )
        return kind.model_validate(document)
    except (ValueError, ValidationError, AttributeError, TypeError) as error:
        raise DamagedObjectError(f"{address} is damaged. Restore it from a backup.") from error


class Store:
    def __init__(self, address: str, cache: Path) -> None:
        self.address = address
        self.cache = FolderObjects(cache)
        self.objects: Objects
        if address.startswith("s3://"):
            from hg_platform.storage.s3 import S3Objects

            self.objects = S3Objects(address)
        else:
            self.objects = FolderObjects(Path(address))

    def __reduce__(self) -> tuple[type["Store"], tuple[str, Path]]:
        # Worker processes open their own connections.
        return Store, (self.address, self.cache.root)

    def add(self, folder: str, suffix: str, data: bytes) -> Ref:
        """Store bytes under a name made of their checksum."""
        sha256 = hashlib.sha256(data).hexdigest()
        return self.add_as(f"{folder}/{sha256[:32]}{suffix}", data, sha256)

    def add_as(self, key: str, data: bytes, sha256: str | None = None) -> Ref:
        self.objects.put(key, data)
        return Ref(key=key, sha256=sha256 or hashlib.sha256(data).hexdigest(), size=len(data))

    def read(self, ref: Ref) -> bytes:
        """An object's bytes, checked."""
        data = self.objects.find(ref.key)
        if data is None or hashlib.sha256(data).hexdigest() != ref.sha256:
            raise self._damaged(ref, missing=data is None)
        return data

    def is_intact(self, ref: Ref) -> bool:
        return hashlib.sha256(self.objects.find(ref.key) or b"").hexdigest() == ref.sha256

    def local(self, ref: Ref) -> Path:
        """A file to scan or map: the object itself in a folder, a cached copy of one on S3."""
        own = self.objects.path(ref.key)
        path = own or self.cache.path(ref.key)
        if not path.exists() or path.stat().st_size != ref.size:
            if own:
                raise self._damaged(ref, missing=not own.exists())
            self.cache.put(ref.key, self.read(ref))
        return path

    def read_record(self, kind: type[R], ref: Ref) -> R:
        return parse_record(kind, self.read(ref), self.objects.address_of(ref.key))

    def read_pointer(self, kind: type[R], key: str) -> tuple[R | None, str | None]:
        """A pointer and the tag to swap it with; neither, if it was never written."""
        try:
            data, tag = self.objects.get_tagged(key)
        except MissingObjectError:
            return None, None
        return parse_record(kind, data, self.objects.address_of(key)), tag

    def swap_pointer(self, key: str, pointer: Record, tag: str | None) -> None:
        data = pointer.model_dump_json(indent=1).encode()
        try:
            self.objects.swap(key, data, tag)
        except (ConflictError, ServiceError):
            # The write may have landed and only its reply been lost.
            if self.objects.find(key) != data:
                raise

    def state(self) -> State:
        return self._tagged_state()[0]

    def commit(self, change: Callable[[State], State]) -> State:
        """Apply a change to the current state. After a lost race it is applied again, to the winner's."""
        for _ in range(COMMIT_ATTEMPTS):
            before, tag = self._tagged_state()
            after = change(before)
            if after == before:
                return before
            manifest = self.add("manifests", ".json", after.model_dump_json().encode())
            try:
                self.swap_pointer(STATE_POINTER, Pointer(manifest=manifest), tag)
            except ConflictError:
                continue
            return after
        raise ServiceError(f"Other writers kept changing {self.address}. Try again.")

    def _tagged_state(self) -> tuple[State, str | None]:
        pointer, tag = self.read_pointer(Pointer, STATE_POINTER)
        return (self.read_record(State, pointer.manifest) if pointer else State()), tag

    def _damaged(self, ref: Ref, *, missing: bool) -> DamagedObjectError:
        fault = "is missing" if missing else "differs from its checksum"
        return DamagedObjectError(f"{self.objects.address_of(ref.key)} {fault}. {REPAIR_HINT}")
