"""One class a command. Its Python function, its command line and the command in its report all follow from it."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Annotated, Any

from untaught.commands.options.declaration import (
    Option,
    by_column,
    cells,
    column,
    columns,
    count,
    count_or_share,
    number,
    number_and_name,
    path,
    rows,
    sets_of_slices,
    slices,
    switch,
)
from untaught.commands.options.shared import (
    DIALECTS,
    ColumnOptions,
    DateOptions,
    FileOptions,
    FitOptions,
    GroupOptions,
    LayoutOptions,
    MapOptions,
    NamingOptions,
    SavedModel,
    ShowOptions,
    Source,
    StreamOptions,
    TableOptions,
    TextOptions,
    VerdictOptions,
)
from untaught.core.errors import require_choice
from untaught.core.wording import listed
from untaught.steps.methods.registry import AUTO, METHODS, methods_taking


@dataclass(frozen=True)
class ExploreOptions(GroupOptions):
    """Find what is in a table. Start here."""

    source: Source
    _: KW_ONLY
    segments: Annotated[int | None, Option("How many slices to work with. Default: 3 to 8, if needed.", "N", int)] = (
        None
    )


@dataclass(frozen=True)
class ClusterOptions(GroupOptions):
    """Group the rows by a method you choose, and judge them."""

    source: Source
    _: KW_ONLY
    method: Annotated[str, Option(f"One of {', '.join(METHODS)}.", "NAME")] = AUTO
    metric: Annotated[
        str | None,
        Option(
            "euclidean (default), manhattan, chebyshev, cosine, correlation, hamming, jaccard, haversine or gower.",
            "NAME",
        ),
    ] = None
    raw: Annotated[bool, switch("Take numbers as they are, with no scaling.")] = False
    eps: Annotated[
        float | None,
        Option(
            "How near a neighbour is: in standard deviations, the data's units with {raw}, or km for haversine.",
            "DISTANCE",
            float,
        ),
    ] = None
    min_samples: Annotated[int | None, count("How many neighbours make a dense spot.")] = None
    min_size: Annotated[
        int | None, count(f"The smallest group, for {listed(methods_taking('min_size'))}.", least=2)
    ] = None
    linkage: Annotated[str | None, Option("ward, average, complete, single or genie.", "NAME")] = None
    covariance: Annotated[str | None, Option("full, tied, diag or spherical.", "NAME")] = None


@dataclass(frozen=True)
class ValidateOptions(VerdictOptions):
    """Say whether groups from anywhere are real, and score them."""

    source: Source
    _: KW_ONLY
    labels: Annotated[
        str, column("The column of groups to judge. A blank is no group, nor is -1 unless beside 1 alone.")
    ]
    truth: Annotated[str | None, column("A column of true classes to compare them with.")] = None


@dataclass(frozen=True)
class AnomaliesOptions(TableOptions):
    """Rank the rows, flag the unusual ones, and say why."""

    source: Source
    _: KW_ONLY
    within: Annotated[str | None, column("Compare each row with its own card's or user's history.")] = None
    time: Annotated[
        str | None, column('When each row happened, or "none" to judge rows one by one. Default: the plain choice.')
    ] = None
    amount: Annotated[str | None, column("In a log, the amount. Default: found by its content.")] = None
    counterparty: Annotated[str | None, column("In a log, the merchant or vendor. Default: found by its content.")] = (
        None
    )
    place: Annotated[
        str | Sequence[str], columns("In a log, the place, or a latitude and a longitude. Default: found by content.")
    ] = ()
    labels: Annotated[
        str | None, column("A reviewer's answers, mostly blank: yes for an anomaly, and no for a row that is fine.")
    ] = None
    real: Annotated[int | Sequence[int], rows("A row that was reviewed, and is an anomaly.")] = ()
    fine: Annotated[int | Sequence[int], rows("A row that was reviewed, and is fine.")] = ()
    clean: Annotated[bool, switch("The rows are known to be good: learn from all of them, to judge new ones.")] = False
    top: Annotated[
        int | None, Option("Flag this many of the strangest rows. Default: those beyond ordinary variation.", "N", int)
    ] = None
    contamination: Annotated[float | None, Option("Flag this share of the rows, such as 0.01.", "SHARE", float)] = None


@dataclass(frozen=True)
class RulesOptions(ColumnOptions, StreamOptions):
    """Find what goes with what, in baskets or in a table."""

    source: Annotated[Any, path("Baskets, or a table. In Python, whatever read_baskets takes.")]
    _: KW_ONLY
    basket: Annotated[str | Sequence[str], columns("In a log with an item a row, the columns of baskets.")] = ()
    item: Annotated[str | None, Option("The column of items; alone, a column of lists of them.", "COL")] = None
    min_support: Annotated[
        float | None,
        Option(
            "Fewest baskets for a rule: a count such as 25, or a share such as 0.01. Default: as suits the data.",
            "N|SHARE|N%",
            count_or_share,
        ),
    ] = None
    min_confidence: Annotated[
        float | None,
        Option("How often a rule must hold. Default: 0.1, and 0.5 in a table.", "SHARE|N%", count_or_share),
    ] = None
    max_length: Annotated[int | None, count("The most items in a rule.", least=2)] = None
    about: Annotated[Any, Option("Only the rules for this item, even a rare one.", "ITEM")] = None
    everything: Annotated[bool, switch("Every rule that meets the thresholds, with its verdict.")] = False
    form: Annotated[Any, Option("How baskets are held: lines, long, matrix or table.", "NAME")] = "auto"


@dataclass(frozen=True)
class ReduceOptions(MapOptions):
    """Boil many columns down to a few. Say how many are real."""

    source: Source
    _: KW_ONLY
    n: Annotated[
        float | None,
        Option("How many components, or a share to keep such as 0.9. Default: those above chance.", "N", float),
    ] = None
    columns: Annotated[
        int | None, Option("Pick this many original columns, which carry the most. Default: 10.", "N", int)
    ] = None
    rotate: Annotated[bool, switch("Turn the components by varimax, so that each follows a few columns.")] = False


@dataclass(frozen=True)
class RfmOptions(NamingOptions, ShowOptions, DateOptions, FileOptions):
    """Segment the customers of a sales log. It goes by recency, frequency and amount."""

    source: Annotated[Any, path("A table with a line a sale.")]
    _: KW_ONLY
    customer: Annotated[str, column("The column of customers' IDs.")]
    date: Annotated[str, column("The column of dates.")]
    amount: Annotated[str, column("The column of amounts. A negative one is a return.")]
    quantity: Annotated[str | None, column("The column of quantities. With it, the amount is a unit price.")] = None
    refund: Annotated[str | Sequence[str], cells("Lines with this cell are refunds. Default: guessed.")] = ()
    skip: Annotated[str | Sequence[str], cells("Leave out lines with this cell, such as a guest's ID.")] = ()
    order: Annotated[str | None, column("The column of orders, where each line repeats its order's total.")] = None
    rate: Annotated[
        Mapping[str, float] | None, by_column("What one unit of a currency is worth in the main one.", "CODE=R", float)
    ] = None
    literal: Annotated[bool, switch("Guess nothing from other columns: no refunds, statuses or guests.")] = False
    as_of: Annotated[
        str | int | datetime.date | None, Option("The last day that counts. Default: the log's.", "DAY")
    ] = None
    window: Annotated[
        str | int | datetime.timedelta | None, Option("Count only this long: 90d, 12w, 6m or 1y.", "TIME")
    ] = None
    segments: Annotated[int | None, count("How many segments. Default: 5.", least=2, most=12)] = None
    people: Annotated[
        Any, path("A table with a row a customer, to describe the segments. {use} picks its columns.")
    ] = None


@dataclass(frozen=True)
class SegmentModelsOptions(ShowOptions, LayoutOptions, TextOptions):
    """Learn whether a model for each segment beats one for all."""

    source: Source
    target: Annotated[str, column("The column to predict: numbers, or classes.")]
    _: KW_ONLY
    model: Annotated[
        Any, Option("linear, tree or forest. In Python, also any scikit-learn classifier or regressor.", "NAME")
    ] = "linear"
    segments: Annotated[int | None, count("How many segments. Default: each fold chooses.", least=2)] = None
    by: Annotated[str | Sequence[str], columns("Cut segments by these columns only.")] = ()
    min_size: Annotated[int, count("A smaller segment uses the model for all.")] = 50


@dataclass(frozen=True)
class RecommendOptions(ShowOptions, DateOptions, FileOptions, TextOptions):
    """Recommend items from what similar people chose."""

    source: Annotated[Any, path("A table with a row for each time that a user chose an item.")]
    _: KW_ONLY
    user: Annotated[str, column("The column that says who.")]
    item: Annotated[str, column("The column that says what they chose.")]
    date: Annotated[str | None, column("The column that says when. Recent events then count more.")] = None
    rating: Annotated[str | None, column("The column of ratings. Default: guessed.")] = None
    liked_from: Annotated[
        float | None, number("The lowest rating that is a choice. Default: above the scale's middle.", "R", -1e9, 1e9)
    ] = None
    people: Annotated[
        Any, path("A table with a row for each user, such as their age and town. {use} picks its columns.")
    ] = None
    friends: Annotated[Any, path("Pairs of a user and a friend or a group; or a column of groups.", "FILE|COL")] = None
    by: Annotated[str, Option("What to go by: behaviour, people or friends. auto takes what tests best.", "NAME")] = (
        "auto"
    )
    top: Annotated[int, count("How many items for each user.")] = 10


@dataclass(frozen=True)
class CommunitiesOptions(FitOptions, FileOptions):
    """Find the communities in a list of links."""

    edges: Annotated[Any, path("A table with a link a row. Direction is ignored.")]
    _: KW_ONLY
    source: Annotated[str | None, column("The column of one end of each link. Default: guessed.")] = None
    target: Annotated[str | None, column("The column of the other end.")] = None
    strength: Annotated[str | None, column("The column of weights: more is closer. Default: guessed.")] = None
    distance: Annotated[str | None, column("The column of distances or costs: less is closer.")] = None
    kinds: Annotated[
        int | None, count("2 if the two columns number different kinds of node, or else 1. Default: guessed.", most=2)
    ] = None
    resolution: Annotated[
        float, number("Above 1 for more and smaller communities, below for fewer.", "R", 0.001, 1000)
    ] = 1.0


@dataclass(frozen=True)
class ApplyOptions(StreamOptions):
    """Place new rows with a saved model. Check that they resemble the old."""

    model: SavedModel
    source: Source
    _: KW_ONLY
    write_table: Annotated[
        str | None, Option("Write the rows with their answers to this new table, in their own database.", "NAME")
    ] = None


@dataclass(frozen=True)
class EditOptions(StreamOptions):
    """Merge or split a saved model's segments, and judge them again."""

    model: SavedModel
    source: Annotated[Any, path("The table that the model was fitted on, or one like it.")]
    _: KW_ONLY
    merge: Annotated[
        Any, Option('Make these one: 1,2 or "group 1,group 2".', "N,N", check=sets_of_slices, shape="list")
    ] = ()
    split: Annotated[Any, Option("Cut this one in pieces, after the merges.", "N", check=slices, shape="list")] = ()
    k: Annotated[int | None, count("How many pieces. Default: the real groups inside, or else 2.", least=2)] = None
    inside: Annotated[
        int | str | None, Option("Instead, group the rows of this one afresh, as if they were all.", "N")
    ] = None
    names: Annotated[
        Mapping[Any, str] | None,
        Option(
            'Name a group by its new number, or a segment as "segment N".', "N=NAME", number_and_name, shape="pairs"
        ),
    ] = None
    outcome: Annotated[
        str | Sequence[str], columns("Compare a column across the segments. Default: as at the fit.")
    ] = ()
    show: Annotated[str | Sequence[str], columns("Show an ignored column, such as a name, in the report.")] = ()
    people: Annotated[Any, path("For a model of rfm, a table with a row a customer.")] = None
    sql: Annotated[bool, switch("Also give the rules as a CASE expression, if the fit did not.")] = False
    dialect: Annotated[
        str | None,
        Option("Its database. Default: as at the fit.", "NAME", check=partial(require_choice, choices=DIALECTS)),
    ] = None
    no_rows: Annotated[bool, switch("Keep individual rows out of the report and summary, if the fit did not.")] = False
