"""The assets, and the parts of the pipeline that run together."""

import dagster as dg

from hg_platform.orchestration.ingest_assets import dictionaries, literature, parsed_files
from hg_platform.orchestration.model_assets import MODEL_ASSETS, watchlist
from hg_platform.orchestration.release_assets import release

ASSETS = [dictionaries, parsed_files, literature, watchlist, *MODEL_ASSETS, release]

PARSE = dg.AssetSelection.assets(parsed_files)
INGEST = dg.AssetSelection.assets(dictionaries, literature)
PUBLISH = dg.AssetSelection.assets(watchlist, *MODEL_ASSETS, release)

parse_job = dg.define_asset_job("parse", PARSE, description="Read some MEDLINE files.")
ingest_job = dg.define_asset_job(
    "ingest", INGEST, description="Refresh the dictionaries, citations and tensor."
)
publish_job = dg.define_asset_job(
    "publish", PUBLISH, description="Train what is stale, and publish what is new."
)
main_job = dg.define_asset_job("main", INGEST | PUBLISH, description="Ingest, train and publish.")

JOBS = [parse_job, ingest_job, publish_job, main_job]
