"""Customers' segments, described and back-tested: as they were cut, or after an edit."""

from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import polars as pl

from untaught.commands.editor import Editor
from untaught.commands.log_columns import log_findings
from untaught.commands.rfm.back_test import back_test, untested
from untaught.commands.rfm.best_customers import shown_columns, top_customers
from untaught.commands.rfm.demographics import people_dataset, with_people
from untaught.commands.rfm.figures import Figures
from untaught.commands.rfm.ledger import Accounts, Ledger
from untaught.commands.rfm.naming import money
from untaught.commands.rfm.segments import Segmented, describe_customers, segment_customers
from untaught.core.arrays import Labels
from untaught.core.days import spelled
from untaught.core.progress import stage
from untaught.core.seeds import generator
from untaught.core.wording import counted
from untaught.dataset.dataset import Dataset
from untaught.dataset.options import Answer, Request
from untaught.describe.profiles import Profiler
from untaught.features.encoding import Encoding
from untaught.findings.customers import BackTest, CustomerCloud, Customers, CustomerSegment
from untaught.findings.whole import Findings
from untaught.metrics.clusters import members_of
from untaught.model.recipe import Recipe
from untaught.model.table_model import TableModel, model_of
from untaught.steps.draft import Draft
from untaught.steps.publish import PublishOptions, publish
from untaught.tables.logs.events import Log
from untaught.tables.logs.people import People, read_people

MOST_DRAWN = 4000


@dataclass(frozen=True)
class Clientele:
    """A log's customers, and all that is known of them before they are cut. `findings` are those of the log."""

    request: Request
    recipe: Recipe
    ledger: Ledger
    accounts: Accounts
    unit: str
    findings: Findings
    people: People | None
    shown: dict[str, pl.Series]

    @classmethod
    def of(
        cls, request: Request, recipe: Recipe, ledger: Ledger, log: Log, accounts: Accounts, people: Any
    ) -> "Clientele":
        """`people` is the source of a table with a row for each customer, or None."""
        customer = ledger.customer
        theirs = None
        if people is not None:
            people = read_people(people, log.spelled[customer], log.ids[customer], request.reading)
            theirs = people_dataset(request, people, accounts.figures).findings("rfm")
        shown = shown_columns(request, log, customer, people)
        findings = log_findings("rfm", log, theirs, accounts.books.columns)
        findings = replace(findings, notes=(*findings.notes, *accounts.notes))
        return cls(request, recipe, ledger, accounts, log.values[ledger.amount].spec.unit, findings, people, shown)

    def beside(self, labels: Labels) -> tuple[Dataset, Labels] | None:
        """The table of those customers who are among the people, and their `labels`."""
        if self.people is None:
            return None
        figures = self.accounts.figures
        return people_dataset(self.request, self.people, figures), labels[self.people.rows[figures.customers] >= 0]

    def described(self, draft: Draft, segments: tuple[CustomerSegment, ...], glossary: dict[str, str]) -> Draft:
        """The draft with these segments, who is in each, and the figures of all. They are yet to be tested."""
        accounts = self.accounts
        figures = accounts.figures
        labels = draft.placed["segment"]
        of_people = None
        if beside := self.beside(labels):
            segments, of_people = with_people(segments, beside[1], beside[0])
        if self.shown:
            segments = tuple(
                replace(segment, top_customers=top_customers(members, figures, self.shown, self.unit))
                for segment, members in zip(segments, members_of(labels), strict=True)
            )
        revenue = float(figures.amount.sum())
        since = spelled(accounts.period.since)
        as_of = spelled(accounts.period.as_of)
        customers = Customers(
            len(figures),
            since,
            as_of,
            revenue,
            self.unit,
            f"{counted(len(figures), 'customer')} spent a net {money(revenue, self.unit)} from {since} to {as_of}.",
            accounts.counts,
            accounts.remarks,
            glossary,
            untested("they were picked by what they did in the days that it would test"),
            of_people,
            None if self.request.no_rows else _cloud(figures, labels, self.request.seed),
        )
        return draft.add(segments=segments, customers=customers)

    def editor(self, now: Segmented, publishing: PublishOptions) -> "CustomerEditor":
        """For a fresh cut."""
        fitted = replace(model_of(now.dataset), preparer=self.ledger, recipe=self.recipe)
        draft = Draft(now.dataset, Profiler(now.dataset), self.findings, fitted=fitted)
        draft = self.described(draft.add(now.part, {"segment": now.labels}), now.segments, now.glossary)
        return CustomerEditor(draft, publishing, self).published()


@dataclass(frozen=True)
class CustomerEditor(Editor):
    """For `rfm`. The customers of one segment were picked with hindsight, so they are not `is_testable`."""

    clientele: Clientele
    is_testable: bool = True

    def answer(self) -> Answer:
        answer = super().answer()
        customers = answer.findings.customers
        if not (customers and self.is_testable):
            return answer
        customers = replace(customers, back_test=self._tested())
        return replace(answer, findings=replace(answer.findings, customers=customers))

    def _tested(self) -> BackTest:
        clientele = self.clientele
        with stage("Testing on the past"):
            return back_test(clientele.accounts, self.draft, clientele.unit, clientele.recipe.segments)

    def _described(self, draft: Draft) -> Draft:
        clientele = self.clientele
        earlier = draft.label_maps[0].descriptions
        described = describe_customers(clientele.accounts.figures, draft.placed["segment"], clientele.unit, earlier)
        return clientele.described(draft, *described)

    def _published(self, draft: Draft, publishing: PublishOptions) -> Draft:
        return publish(draft, publishing, self.clientele.beside(draft.placed["segment"]))

    def _inside(self, noun: str, label: int, title: str) -> Answer:
        clientele = self.clientele
        accounts = clientele.accounts
        figures = accounts.figures.of(np.flatnonzero(self.draft.placed[noun] == label))
        remark = f"These are the {counted(len(figures), 'customer')} of {title}, cut and numbered afresh."
        clientele = replace(clientele, accounts=replace(accounts, figures=figures, remarks=(remark, *accounts.remarks)))
        now = segment_customers(clientele.request, figures, accounts.sales.names, clientele.unit, None)
        return replace(clientele.editor(now, PublishOptions()), is_testable=False).answer()


def reopened_clientele(request: Request, model: TableModel, ledger: Ledger, people: Any) -> tuple[Clientele, Dataset]:
    """The customers of a log as a `model` reads it, and their figures as it encodes them."""
    with stage("Reading"), model.blaming_the_file():
        log = ledger.read(request.source, request.reading)
        accounts, _ = ledger.later_accounts(log, request.reading)
        clientele = Clientele.of(request, model.recipe, ledger, log, accounts, people)
        table = accounts.figures.table(accounts.sales.names, clientele.unit)
        rows = model.encode(table)
    dataset = Dataset(replace(request, show=()), table, {}, cast(Encoding, model.encoding), rows)
    return replace(clientele, findings=replace(clientele.findings, command="edit")), dataset


def _cloud(figures: Figures, labels: Labels, seed: int) -> CustomerCloud:
    some = np.sort(generator(seed).permutation(len(figures))[:MOST_DRAWN])
    recency, frequency = (values[some].astype(float) for values in (figures.recency_days, figures.frequency))
    return CustomerCloud(recency, frequency, figures.amount[some], labels[some])
