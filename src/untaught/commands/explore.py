"""`explore` and `cluster`: a table's groups and, for `explore`, all else that it has to say."""

from dataclasses import replace
from functools import partial
from typing import Any

from untaught.commands.editor import TableEditor
from untaught.commands.function import command, filled, request_for
from untaught.commands.options.by_command import ClusterOptions, ExploreOptions
from untaught.commands.options.shared import GroupOptions
from untaught.commands.publish_options import publish_options
from untaught.core.pool import run_tasks
from untaught.dataset.dataset import Dataset
from untaught.dataset.opening import open_dataset
from untaught.dataset.options import Answer
from untaught.model.recipe import Recipe
from untaught.model.table_model import model_of
from untaught.steps.anomalies import AnomalySettings, add_anomalies, fit_anomalies
from untaught.steps.draft import Draft
from untaught.steps.groups import add_groups
from untaught.steps.heat_map import add_heat_map
from untaught.steps.map import add_map, fit_map
from untaught.steps.methods.settings import Settings
from untaught.steps.near_copies import add_near_copies
from untaught.steps.outcome import add_outcome, held_out
from untaught.steps.publish import PublishOptions
from untaught.steps.segments import add_segments
from untaught.steps.surprising_rules import surprising_rules
from untaught.steps.topics import with_topics
from untaught.tables.roles.advice import better_questions


@command(ExploreOptions)
def explore(options: ExploreOptions) -> Answer:
    """Find what is in a table, as `untaught explore` does. Nothing is written until you call `save` on the result.

    Returns
    -------
    Result
        Its `verdict` says whether the `groups` are real, and its `rows` has each row's group.

    Examples
    --------
    >>> from untaught import simulate
    >>> found = explore(simulate.make("rings").rows)
    >>> found.verdict.kind, [group.size for group in found.groups]
    ('distinct', [400, 200])
    >>> found.rows["group"].len()
    600
    """
    return _run("explore", options.source, options, Settings(k=options.k))


@command(ClusterOptions)
def find_groups(options: ClusterOptions) -> Answer:
    """Group a table's rows by one method, as `untaught cluster` does.

    Returns
    -------
    Result
        Its `verdict` says whether the `groups` are real, and its `rows` has each row's group.

    Examples
    --------
    >>> from untaught import simulate
    >>> found = find_groups(simulate.make("gaussian").rows, method="kmeans", k=3)
    >>> len(found.groups), found.verdict.kind
    (3, 'none')
    """
    settings = filled(Settings, options)
    if options.per_row == "auto" and (options.raw or options.metric):  # the user has said how to compare rows
        options = replace(options, per_row="none")
    return _run("cluster", options.source, options, settings)


def fit_by_recipe(dataset: Dataset, recipe: Recipe, publishing: PublishOptions) -> Answer:
    """The recipe's command on another dataset."""
    return _fit(Draft.start(dataset, recipe.command), recipe, filled(Settings, recipe), publishing)


def _run(name: str, source: Any, options: GroupOptions, settings: Settings) -> Answer:
    request = request_for(source, options)
    publishing = publish_options(options)
    kept_out = {**held_out(options.outcome), **publishing.held_out}
    dataset = open_dataset(request, kept_out, labels=publishing.held_out, may_sample=True)
    draft = Draft.start(dataset, name).add(advice=better_questions(dataset.table, request.reading) or None)
    return _fit(draft, filled(Recipe, options, command=name), settings, publishing)


def _fit(draft: Draft, recipe: Recipe, settings: Settings, publishing: PublishOptions) -> Answer:
    dataset = draft.dataset
    needing_no_groups = [partial(fit_map, dataset), partial(model_of, dataset)]
    if recipe.command == "explore":
        slicing = partial(_with_segments, draft, recipe, settings, publishing)
        searches = [slicing, partial(fit_anomalies, dataset, AnomalySettings()), partial(surprising_rules, dataset)]
        draft, detector, rules, map_part, model = run_tasks([*searches, *needing_no_groups])
        draft = add_outcome(draft, recipe.outcome)
        draft = add_near_copies(add_anomalies(draft, fitted=detector).add(rules=rules))
    else:
        draft, map_part, model = run_tasks([partial(add_groups, draft, settings), *needing_no_groups])
        draft = add_outcome(draft, recipe.outcome)
    recipe = replace(recipe, has_topics=draft.findings.topics is not None)
    draft = replace(add_map(add_heat_map(draft), map_part), fitted=replace(model, recipe=recipe))
    return TableEditor(draft, publishing, recipe, fit_by_recipe).published().answer()


def _with_segments(draft: Draft, recipe: Recipe, settings: Settings, publishing: PublishOptions) -> Draft:
    draft = add_groups(draft, settings)
    may_cut = recipe.k is None  # groups that were asked for stay whole
    by_topic = with_topics(draft) if recipe.segments is None else None
    return by_topic or add_segments(draft, recipe.segments, publishing.like, may_cut=may_cut)
