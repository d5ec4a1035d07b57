"""`explore` and `cluster`: a table's groups and, for `explore`, all else that it has to say."""

from dataclasses import replace
from typing import Any

from untaught.commands.function import command, filled, request_for
from untaught.commands.options.by_command import ClusterOptions, ExploreOptions
from untaught.commands.options.shared import GroupOptions
from untaught.commands.publish_options import publish_options
from untaught.dataset.dataset import open_dataset
from untaught.dataset.options import Answer
from untaught.steps.anomalies import add_anomalies
from untaught.steps.draft import Draft
from untaught.steps.groups import add_groups
from untaught.steps.heat_map import add_heat_map
from untaught.steps.map import add_map
from untaught.steps.methods.settings import Settings
from untaught.steps.near_copies import add_near_copies
from untaught.steps.outcome import add_outcome, held_out
from untaught.steps.publish import PublishOptions, publish
from untaught.steps.rules import add_rules
from untaught.steps.segments import add_segments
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
    draft, publishing = _start("explore", options.source, options)
    draft = add_groups(draft, Settings(k=options.k))
    may_cut = options.k is None  # groups that were asked for stay whole
    by_topic = with_topics(draft) if options.segments is None else None
    draft = by_topic or add_segments(draft, options.segments, publishing.like, may_cut=may_cut)
    draft = add_outcome(draft, options.outcome)
    draft = add_anomalies(draft)
    draft = add_rules(draft)
    draft = add_near_copies(draft)
    return publish(add_map(add_heat_map(draft)), publishing).finish()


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
    draft, publishing = _start("cluster", options.source, options)
    draft = add_groups(draft, settings)
    draft = add_outcome(draft, options.outcome)
    return publish(add_map(add_heat_map(draft)), publishing).finish()


def _start(name: str, source: Any, options: GroupOptions) -> tuple[Draft, PublishOptions]:
    request = request_for(source, options)
    publishing = publish_options(options)
    kept_out = {**held_out(options.outcome), **publishing.held_out}
    dataset = open_dataset(request, kept_out, labels=publishing.held_out, may_sample=True)
    return Draft.start(dataset, name).add(advice=better_questions(dataset.table, request.reading) or None), publishing
