"""Opening the model that an option names."""

from os import PathLike

from untaught.commands.function import filled
from untaught.commands.options.shared import NamingOptions
from untaught.commands.result import Result
from untaught.core.errors import InputError
from untaught.model.table_model import TableModel
from untaught.steps.publish import PublishOptions
from untaught.store.model_file import load


def model_from(given: str | PathLike[str] | TableModel | Result) -> TableModel:
    """The model in a file, in a folder of results or in a result."""
    model = given.model if isinstance(given, Result) else load(given) if isinstance(given, str | PathLike) else given
    if not isinstance(model, TableModel):
        raise InputError("That holds no model. Pass a model.untaught, or the result of a function that fits one.")
    return model


def publish_options(options: NamingOptions) -> PublishOptions:
    """The earlier model is opened here, so that a wrong path is refused before the fit."""
    like = None if options.like is None else model_from(options.like)
    return filled(PublishOptions, options, like=like, sql=options.dialect or options.sql)
