"""`explore` and `cluster`: a table's groups and, for `explore`, all else that it has to say."""

from untaught.dataset.dataset import open_dataset
from untaught.dataset.options import Answer, Request
from untaught.steps.anomalies import add_anomalies
from untaught.steps.draft import Draft
from untaught.steps.groups import add_groups
from untaught.steps.heat_map import add_heat_map
from untaught.steps.map import add_map
from untaught.steps.methods.settings import Settings
from untaught.steps.outcome import add_outcome, held_out
from untaught.steps.publish import NO_PUBLISH_OPTIONS, PublishOptions, publish
from untaught.steps.rules import add_rules
from untaught.steps.segments import add_segments
from untaught.tables.roles.advice import better_questions


def explore(
    request: Request,
    *,
    k: int | None,
    segments: int | None,
    outcome: str | None,
    publishing: PublishOptions = NO_PUBLISH_OPTIONS,
) -> Answer:
    """Groups by the evidence, and segments where those are too coarse. Groups that were asked for are left whole."""
    settings = Settings(k=k)
    draft = _start("explore", request, outcome, publishing)
    draft = add_groups(draft, settings)
    draft = add_segments(draft, segments, may_cut=k is None)
    draft = add_outcome(draft, outcome)
    draft = add_anomalies(draft)
    draft = add_rules(draft)
    return publish(add_map(add_heat_map(draft)), publishing).finish()


def cluster(
    request: Request, settings: Settings, *, outcome: str | None, publishing: PublishOptions = NO_PUBLISH_OPTIONS
) -> Answer:
    """Groups by one method."""
    draft = _start("cluster", request, outcome, publishing)
    draft = add_groups(draft, settings)
    draft = add_outcome(draft, outcome)
    return publish(add_map(add_heat_map(draft)), publishing).finish()


def _start(command: str, request: Request, outcome: str | None, publishing: PublishOptions) -> Draft:
    kept_out = {**held_out(outcome), **publishing.held_out}
    dataset = open_dataset(publishing.request(request), kept_out, may_sample=True)
    return Draft.start(dataset, command).add(advice=better_questions(dataset.table) or None)
