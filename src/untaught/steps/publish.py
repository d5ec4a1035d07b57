"""The last step of a workflow that finds groups: making them fit for use elsewhere, and again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from untaught.core.arrays import Labels
from untaught.core.messages import Message
from untaught.core.progress import stage
from untaught.dataset.dataset import Dataset
from untaught.model.label_map import GivenNames, label_maps_of, with_names
from untaught.model.table_model import TableModel
from untaught.steps.draft import Draft
from untaught.steps.group_rules import add_slice_rules
from untaught.steps.labels import add_classes
from untaught.steps.like import follow
from untaught.steps.profile import add_profile


@dataclass(frozen=True)
class PublishOptions:
    """An earlier model to follow, names, a column of labels, and whether to write SQL."""

    like: TableModel | None = None
    names: GivenNames = field(default_factory=dict)
    labels: str | None = None
    sql: bool | str = False  # or its dialect

    @property
    def held_out(self) -> Mapping[str, str]:
        """What `open_dataset` must keep out."""
        return {} if self.labels is None else {self.labels: "Labels: kept out of the clustering, to name its result."}


def publish(draft: Draft, publishing: PublishOptions, beside: tuple[Dataset, Labels] | None = None) -> Draft:
    """The profile, with any table `beside` this one; numbers, names, classes and rules.

    A name that is given beats one from labels, which beats an earlier one.
    """
    draft = add_profile(draft, beside)
    label_maps = label_maps_of(draft.findings, draft.placed, draft.dataset.rows)
    if draft.label_maps:  # it was published before, and has been edited since
        label_maps = tuple(new.known_as(old) for new, old in zip(label_maps, draft.label_maps, strict=True))
    draft = replace(draft, label_maps=label_maps)
    if publishing.like:
        with stage("Matching the earlier model"):
            label_maps, continuity = follow(
                publishing.like, draft.dataset.request, draft.label_maps, draft.placed, draft.earlier
            )
        draft = replace(draft, label_maps=label_maps).add(continuity=continuity)
        if publishing.like.classifier and publishing.labels is None:
            lost = Message(
                "The earlier model's classes did not follow its groups, so they are not kept. Pass {labels} again."
            )
            draft = draft.add(notes=(*draft.findings.notes, lost))
    if publishing.labels is not None:
        with stage("Learning the classes"):
            draft = add_classes(draft, draft.dataset.held_out[publishing.labels])
    return add_slice_rules(
        replace(draft, label_maps=with_names(draft.label_maps, publishing.names)), sql=publishing.sql
    )
