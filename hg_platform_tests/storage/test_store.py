"""One suite for the folder and for S3."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from hg_platform.errors import HgError, ServiceError
from hg_platform.storage.manifest import FORMAT_VERSION, Forgotten, State
from hg_platform.storage.objects import ConflictError, MissingObjectError
from hg_platform.storage.store import STATE_POINTER, DamagedObjectError, Store


def noting(name):
    return lambda state: state.but(forgotten=state.forgotten | {name: Forgotten()})


def test_objects_are_put_listed_in_key_order_and_deleted(any_store):
    objects = any_store.objects
    for key in ("o/a/1", "o/a.json", "o/b ü+.txt", "other/c"):
        objects.put(key, key.encode())
    objects.delete("o/a/1")
    objects.delete("o/never-there")
    objects.put("o/a/2", b"")

    assert [(info.key, info.size) for info in objects.list("o/")] == [
        ("o/a.json", 8),
        ("o/a/2", 0),
        ("o/b ü+.txt", 11),
    ]
    assert objects.get("o/b ü+.txt") == "o/b ü+.txt".encode()
    assert objects.list("nothing/") == []
    with pytest.raises(MissingObjectError, match="o/a/1"):
        objects.get("o/a/1")


def test_a_swap_needs_the_current_tag(any_store):
    objects = any_store.objects
    objects.swap("pointer", b"first", None)
    _, tag = objects.get_tagged("pointer")
    objects.swap("pointer", b"second", tag)

    for key, stale in (("pointer", None), ("pointer", tag), ("absent", tag)):
        with pytest.raises(ConflictError):
            objects.swap(key, b"third", stale)
    assert (objects.get("pointer"), objects.find("absent")) == (b"second", None)


def test_the_loser_of_a_race_applies_its_change_to_the_winners_state(any_store):
    seen = []

    def overtaken(state):
        seen.append(set(state.forgotten))
        if len(seen) == 1:
            any_store.commit(noting("winner"))
        return noting("loser")(state)

    any_store.commit(overtaken)

    assert seen == [set(), {"winner"}]
    assert set(any_store.state().forgotten) == {"winner", "loser"}


def test_writers_at_once_lose_nothing(any_store):
    def write(writer):
        own = Store(any_store.address, any_store.cache.root)
        for number in range(3):
            own.commit(noting(f"{writer}{number}"))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, "ab"))

    assert sorted(any_store.state().forgotten) == ["a0", "a1", "a2", "b0", "b1", "b2"]


def test_a_commit_that_changes_nothing_writes_nothing(any_store):
    assert any_store.commit(lambda state: state) == State()
    assert any_store.objects.list("") == []


def test_damage_is_found_on_reading(any_store):
    ref = any_store.add("things", ".bin", b"sound")
    assert any_store.local(ref).read_bytes() == any_store.read(ref) == b"sound"

    any_store.objects.put(ref.key, b"wound")
    with pytest.raises(DamagedObjectError, match="differs from its checksum"):
        any_store.read(ref)
    any_store.objects.delete(ref.key)
    with pytest.raises(DamagedObjectError, match="is missing"):
        any_store.read(ref)


def test_a_newer_format_is_refused(any_store):
    any_store.objects.put(STATE_POINTER, json.dumps({"format_version": FORMAT_VERSION + 1}).encode())
    with pytest.raises(HgError, match=rf"format version {FORMAT_VERSION + 1}.*Upgrade"):
        any_store.commit(noting("anything"))


def test_a_missing_bucket_is_named(s3_server, tmp_path):
    with pytest.raises(ServiceError, match="s3://no-such-bucket/x"):
        Store("s3://no-such-bucket/x", tmp_path).state()
