"""A store with a past, and ways to damage it."""

import copy
import shutil

from hg_platform.maintenance.manifests import releases
from hg_platform.publishing.manifest import Shelf
from hg_platform_tests.installation import A, B, C, new_articles


def with_three_releases(site):
    site.watchlist.write_text(f"concept_a,concept_c\n{A.ui},{C.ui}\n")
    site.publish()
    site.add_update(new_articles(1, 5, A, B))
    site.publish()
    site.add_update(new_articles(11, 3, A, C), deletions=[1])
    site.publish()
    return site


def copy_of(site, folder):
    """Another home and store, over the same sources."""
    shutil.copytree(site.folder / "home", folder / "home")
    other = copy.copy(site)
    other.folder = folder
    return other


def kept_releases(store, as_of=None):
    """Newest first."""
    return [release for _, release in releases(Shelf(store, as_of))]


def contents(store):
    return {info.key: store.objects.get(info.key) for info in store.objects.list("")}


def flip(objects, key):
    data = bytearray(objects.get(key))
    data[len(data) // 2] ^= 1
    objects.put(key, bytes(data))


def remove(objects, key):
    objects.delete(key)
