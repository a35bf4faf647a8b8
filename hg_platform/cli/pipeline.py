"""`run` and `ingest`."""

import json
from typing import TYPE_CHECKING, Any

import click

from hg_platform.cli.options import Command, as_of_option, given_settings, json_option, top_option, with_home

if TYPE_CHECKING:
    from hg_platform.home import Home
    from hg_platform.orchestration.launching import Metadata


def _source_options(command: Command) -> Command:
    options = (
        click.option(
            "--medline", metavar="SRC", help="A folder, a file, an s3:// or http(s):// address, or `nlm`."
        ),
        click.option("--mesh", metavar="SRC", help="NLM's MeSH and UMLS files.  [default: nlm]"),
        click.option(
            "--files", metavar="RANGE", help="Read only these file numbers, such as 1-10; or `all`."
        ),
        click.option(
            "--switch-source", is_flag=True, help="The store's MEDLINE source has moved to --medline."
        ),
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@_source_options
@click.option("--watchlist", metavar="FILE", help="A CSV file of pairs, in a folder or on S3.")
@click.option(
    "--pair", nargs=2, metavar="A C", help="Show this pair. It starts a watchlist if there is none."
)
@as_of_option
@top_option
@click.option("--retrain", is_flag=True, help="Train the models even if they are not stale.")
@click.option("--accept-drop", is_flag=True, help="Publish although the counts fell sharply.")
@json_option
@with_home
def run(
    home: "Home", pair: tuple[str, str] | None, top: int, retrain: bool, as_json: bool, **settings: Any
) -> None:
    """Ingest what is new, train what is stale, publish, and print the top bridges."""
    from hg_platform.cli.top_bridges import print_top_bridges, top_bridges

    if not (pair or home.has_watchlist):
        raise click.UsageError("There is no watchlist yet. Give --pair A C, or --watchlist FILE.")
    settings |= {"first_pair": list(pair or ()), "retrain": "always" if retrain else "when_due"}
    done = _materialize(home, publish=True, stop_at_mistakes=True, **settings)
    report, trained = done["report"], [name for name, metadata in done.items() if metadata.get("trained")]
    pairs, bridges = top_bridges(home, settings["as_of"], report["release"], pair, top)
    if as_json:
        outcome = {"trained": trained, "published": bool(report["new"]), "release": report["release"]}
        results = {"report": report["report"], "pairs": pairs.to_dicts(), "bridges": bridges.to_dicts()}
        click.echo(json.dumps(_ingested(home, done) | outcome | results))
        return
    print_top_bridges(pairs, bridges, synthetic=home.synthetic)
    _print_ingested(home, done)
    if report["new"]:
        click.echo(f"Trained {', '.join(trained) or 'nothing'}. Published release {report['release']}.")
    elif trained or "parsed_files" in done:
        click.echo(
            f"Trained {', '.join(trained) or 'nothing'}. Release {report['release']} is still current."
        )
    else:
        click.echo(
            f"Nothing new: parsed nothing, trained nothing, published nothing since {report['release']}."
        )
    click.echo(f"Report: {report['report']}")


@click.command()
@_source_options
@click.option("--forget", multiple=True, metavar="FILE", help="Remove a file's records. May be repeated.")
@json_option
@with_home
def ingest(home: "Home", forget: tuple[str, ...], switch_source: bool, as_json: bool) -> None:
    """Bring the dictionaries, the citations and the tensor up to date."""
    done = _materialize(home, publish=False, forget=list(forget), switch_source=switch_source)
    if as_json:
        click.echo(json.dumps(_ingested(home, done)))
    else:
        _print_ingested(home, done)


def _materialize(home: "Home", *, publish: bool, **run_settings: Any) -> "Metadata":
    from hg_platform.ingest import refresh_dictionary
    from hg_platform.monitoring import check_watchlist_file
    from hg_platform.orchestration.launching import materialize
    from hg_platform.orchestration.resources import RunSettings
    from hg_platform.settings.loading import NLM, remember
    from hg_platform.sources import list_files

    settings = RunSettings(**run_settings)
    # A mistyped address is refused before it is remembered, and before any long work.
    intake, given = settings.intake(home), given_settings()
    intake.wanted()  # A mirror and a plain folder do not mix, even with --switch-source.
    if "watchlist" in given:
        check_watchlist_file(home, settings.first_pair)
    if "mesh" in given and home.store.state().dictionary and not home.synthetic:
        refresh_dictionary(home)  # Only a source that builds may take the place of one that did.
    elif "mesh" in given and home.settings.mesh != NLM:
        list_files(str(home.settings.mesh))
    remember(home.settings, given)
    return materialize(home, settings, intake, publish=publish)


def _ingested(home: "Home", done: "Metadata") -> dict[str, Any]:
    from hg_platform.maintenance.status import read_status

    status = read_status(home).model_dump(
        include={"synthetic", "citations", "partial", "skipped", "unresolved_names"}
    )
    return {"parsed": done.get("parsed_files", {}).get("files_parsed", 0), **status}


def _print_ingested(home: "Home", done: "Metadata") -> None:
    found = _ingested(home, done)
    files = {0: "no new file", 1: "1 file"}.get(found["parsed"], f"{found['parsed']:,} files")
    kind = "synthetic citations" if found["synthetic"] else "citations"
    click.echo(f"Read {files}. The store holds {found['citations']:,} {kind}.")
    if found["partial"]:
        click.echo(f"The coverage is partial: {found['partial']}.")
    for reason, count in found["skipped"].items():
        click.echo(f"Records skipped ({reason}): {count:,}.")
    if found["unresolved_names"]:
        click.echo(
            f"Names that match no concept: {found['unresolved_names']:,}; see `hg-platform export files`."
        )
