"""Which of the files in a source are data."""

import re
from collections.abc import Iterable

from hg_platform.sources.files import BASELINE, MIRROR_FOLDERS

NUMBERED = re.compile(rf"(?:{'|'.join(MIRROR_FOLDERS)})/(?:pubmed|medline)\d\dn\d{{4,}}\.xml(?:\.gz)?")
HIDDEN = re.compile(r"(?:^|/)(?:\.|~\$|__MACOSX(?:/|$)|lost\+found(?:/|$))")
SIDECAR = re.compile(
    r"""(?:^|/) (?: (?:readme|licen[cs]e|md5sum|sha\d*sum|wget-log|index\.html)[^/]*
                 | thumbs\.db | desktop\.ini )$
      | (?: _stats\.html | ~ | :Zone\.Identifier )$
      | \.(?: md5 | sha\d* | dtd | part(?:ial)? | filepart | (?:cr)?download | aria2 | tmp | bak )$""",
    re.IGNORECASE | re.VERBOSE,
)


def data_names(names: Iterable[str]) -> list[str]:
    """The data files among a source's relative paths, in order. The path of a folder ends with a slash."""
    paths = sorted(names)
    if any(path.startswith(f"{BASELINE}/") for path in paths):
        return [path for path in paths if NUMBERED.fullmatch(path)]
    return [path for path in paths if not (path.endswith("/") or HIDDEN.search(path) or SIDECAR.search(path))]
