"""The script that MLflow stores with each version, and runs to load it."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from mlflow.models import set_model
from mlflow.pyfunc import PythonModel, PythonModelContext


class ServedModel(PythonModel):
    def load_context(self, context: PythonModelContext) -> None:
        # The code that trained it comes along, so the loading process needs no hg-platform of its own.
        sys.path.insert(0, context.artifacts["code"])
        try:
            from hg_platform.rankers import model_class
        finally:
            sys.path.remove(context.artifacts["code"])
        self._model = model_class(context.model_config["model"]).load(Path(context.artifacts["files"]))

    def predict(
        self, context: PythonModelContext, model_input: pd.DataFrame, params: dict[str, object] | None = None
    ) -> np.ndarray:
        return self._model.predict(pl.from_pandas(model_input))


set_model(ServedModel())
