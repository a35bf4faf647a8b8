"""Tables and links as the Dagster UI shows them."""

from typing import Any

import dagster as dg
import polars as pl

from hg_platform.storage.tables import Table

ROW_COUNT = "dagster/row_count"


def table_spec(table: Table, **options: Any) -> dg.AssetSpec:
    columns = [dg.TableColumn(column.name, str(column.dtype), column.description) for column in table.columns]
    return dg.AssetSpec(
        table.name,
        description=f"A row is {table.row}.",
        metadata={"dagster/column_schema": dg.TableSchema(columns)},
        kinds={"parquet"},
        **options,
    )


def preview(rows: pl.DataFrame) -> dg.MetadataValue:
    """As a table rather than as Markdown, so that users' text stays text."""
    return dg.MetadataValue.table([dg.TableRecord(row) for row in rows.iter_rows(named=True)])
