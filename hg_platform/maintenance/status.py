"""Freshness and coverage, from the manifests alone."""

from collections import Counter
from datetime import UTC, datetime, timedelta

from hg_platform.home import Home
from hg_platform.publishing.pointer import Latest, pointer_key
from hg_platform.storage.faults import current_faults
from hg_platform.storage.manifest import Record, State, line_name

RELEASE_DELAY = timedelta(days=1)
NOTHING_YET = "Nothing has been ingested yet."


class Status(Record):
    synthetic: bool
    store: str
    source: str | None
    mesh_year: int | None
    baseline_year: int | None
    files: int
    files_waiting: int
    """Files of a new baseline that is not yet whole."""
    last_file: str | None
    partial: str | None
    citations: int
    skipped: dict[str, int]
    unresolved_names: int
    changed_at: datetime | None
    models: dict[str, int]
    release: str | None
    released_at: datetime | None
    report: str | None
    troubles: list[str]


def read_status(home: Home, as_of: int | None = None, now: datetime | None = None) -> Status:
    store, state = home.store, home.store.state()
    literature = state.literature
    latest, _ = store.read_pointer(Latest, pointer_key(as_of))
    skipped = sum((Counter(file.counts.skipped) for file in state.files.values()), Counter[str]())
    # A stage and the run that it failed give the same message. The stage, which sorts first, is named.
    stages = {message: stage for stage, message in sorted(current_faults(store).items(), reverse=True)}
    faults = [f"The last {stage} failed. {message}" for message, stage in stages.items()]
    return Status(
        synthetic=home.synthetic,
        store=store.address,
        source=state.source,
        mesh_year=state.dictionary and state.dictionary.year,
        baseline_year=literature.baseline_year,
        files=len(literature.applied),
        files_waiting=len(state.files) - len(literature.applied),
        last_file=literature.applied[-1].name if literature.applied else None,
        partial=literature.partial,
        citations=literature.citation_count,
        skipped=skipped,
        unresolved_names=sum(file.uses for file in literature.unresolved.values()),
        changed_at=literature.changed_at,
        models={name: champion.version for name, champion in state.line(line_name(as_of)).champions.items()},
        release=latest and latest.release,
        released_at=latest and latest.created_at,
        report=latest and store.objects.address_of(latest.report),
        troubles=faults + _lateness(home, state, latest, now or datetime.now(UTC)),
    )


def _lateness(home: Home, state: State, latest: Latest | None, now: datetime) -> list[str]:
    literature = state.literature
    if literature.changed_at is None:
        return [NOTHING_YET]
    age, troubles = now - literature.changed_at, []
    follows_nlm = literature.baseline_year and not home.synthetic and home.settings.file_numbers is None
    if follows_nlm and age > timedelta(days=home.settings.operation.stale_days):
        troubles.append(
            f"The data is stale: the mirror has brought nothing new since {literature.changed_at:%Y-%m-%d}."
        )
    if age > RELEASE_DELAY and (latest is None or latest.snapshot != literature.snapshot):
        troubles.append(f"The literature of {literature.changed_at:%Y-%m-%d} has not been published.")
    if latest and latest.watchlist_errors:
        troubles.append(
            f"{latest.watchlist_errors} watchlist rows have errors; see `hg-platform export pairs`."
        )
    return troubles
