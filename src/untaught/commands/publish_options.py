"""The arguments that put groups to work, which every function that finds groups takes."""

from os import PathLike
from typing import Any

from untaught.commands.options import column_name
from untaught.commands.result import Result
from untaught.core.errors import InputError
from untaught.model.label_map import GivenNames
from untaught.model.table_model import TableModel
from untaught.steps.publish import PublishOptions
from untaught.store.model_file import load

ModelSource = str | PathLike[str] | TableModel | Result


def model_from(given: ModelSource) -> TableModel:
    """The model in a file, in a folder of results or in a result."""
    model = given.model if isinstance(given, Result) else load(given) if isinstance(given, str | PathLike) else given
    if not isinstance(model, TableModel):
        raise InputError("That holds no model. Pass a model.untaught, or the result of a function that fits one.")
    return model


def publish_options(like: ModelSource | None, names: GivenNames | None, labels: Any, sql: bool) -> PublishOptions:
    """The earlier model is opened here, so that a wrong path is refused before the fit."""
    return PublishOptions(None if like is None else model_from(like), dict(names or {}), column_name(labels), sql)
