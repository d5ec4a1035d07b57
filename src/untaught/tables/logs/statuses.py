"""The cells that say that a line of a sales log is no sale: a status, a type, or a flag such as `is_refund`."""

from collections.abc import Iterator
from typing import Literal

import polars as pl

from untaught.tables.log_names import bare_words, mentions

# A refund is a line of its own, and a sale that was "undone" is the original line. "open" is not yet paid.
Status = Literal["sale", "refund", "undone", "void", "open", "partial", ""]

ANY_CELL = "*"
EXAMINED_LINES = 2_000
MOST_STATUSES = 30
MOST_WORDS = 4  # a longer cell is a remark
WORDS: dict[Status, str] = {
    "partial": "partial partially partly teilweise partiellement parcialmente",
    "void": "cancelled canceled cancel failed failure fail declined denied rejected void voided expired "
    "abandoned draft trash deleted unsuccessful uncollectible blocked storniert abgebrochen fehlgeschlagen abgelehnt "
    "annule annulee echoue echouee refuse cancelado cancelada anulado anulada fallido rechazado recusado annullato "
    "fallito geannuleerd mislukt anulowane iptal キャンセル 已取消 取消 취소 отменен",
    "undone": "refunded returned reversed erstattet ruckerstattet retourniert rembourse remboursee retourne "
    "reembolsado devuelto devolvido estornado rimborsato terugbetaald 已退款",
    "refund": "refund refunds return returns chargeback reversal creditnote creditmemo rma gutschrift erstattung "
    "cancellation ruckerstattung retoure ruckgabe storno remboursement avoir retour reembolso "
    "devolucion abono devolucao estorno rimborso reso terugbetaling creditnota zwrot iade 返品 返金 退款 退货 "
    "환불 возврат",
    "open": "pending unpaid hold awaiting ausstehend attente pendiente pendente",
    "sale": "sale sales sold purchase charge payment invoice order paid completed complete succeeded success "
    "successful settled captured approved confirmed delivered shipped fulfilled processing ok verkauf kauf rechnung "
    "bezahlt abgeschlossen vente achat facture paye payee terminee livre venta compra factura pagado completado "
    "entregado venda pago vendita completato verkoop betaald sprzedaz 販売 売上 销售 продажа",
}
NEGATIONS = "no not non nicht kein sin sem requested request"
STATUS_NAMES = "status state statut etat estado stato situacao zustand"
KIND_NAMES = "type kind typ tipo art belegart direction sign indicator dc"
# A cancelled subscription, a failed delivery or a return ticket undoes no sale.
OTHER_TOPICS = (
    "customer client user member account subscription plan contract delivery shipping shipment fulfillment "
    "fulfilment email ticket trip journey fare card method funding reason policy product item category"
)
FLAG_FILLERS = frozenset(["is", "was", "has", "flag", "at", "on", "date", "order", "transaction", "payment", "fully"])
TRUE = frozenset(["1", "1.0", "true", "t", "yes", "y", "x", "ja", "oui", "si", "sim"])
FALSE = frozenset(["", "0", "0.0", "false", "f", "no", "n", "nein", "non", "nao"])


def spellings_of(cells: pl.Series) -> pl.Series:
    """Cells as statuses are compared: trimmed, in lower case, and null where blank."""
    return cells.cast(pl.String).str.strip_chars().str.to_lowercase().replace("", None)


def status_of(cell: str) -> Status:
    """
    >>> [status_of(cell) for cell in ("wc-cancelled", "Credit Note", "partially_refunded", "Not returned", "Paid")]
    ['void', 'refund', 'partial', '', 'sale']
    """
    words = bare_words(cell)
    if len(words) > MOST_WORDS or mentions(cell, NEGATIONS):
        return ""
    return next((status for status, known in WORDS.items() if mentions(f"{cell} {''.join(words)}", known)), "")


def statuses_in(cells: pl.Series) -> dict[str, Status]:
    """What each cell of a column says of its line; nothing for a column on another topic."""
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary):
        return {}
    words = [word for word in bare_words(cells.name) if word not in FLAG_FILLERS]
    named = status_of(" ".join(words)) if len(words) == 1 or words == ["credit", "note"] else ""
    if named in ("refund", "undone", "void") and (flags := dict(_flags(cells, named))):
        return flags
    top = cells.head(EXAMINED_LINES).unique()
    if cells.dtype.is_numeric() or len(top) > MOST_STATUSES or mentions(cells.name, OTHER_TOPICS):
        return {}
    is_named = mentions(cells.name, STATUS_NAMES)
    if not is_named and top.count() and not any(map(status_of, spellings_of(top).drop_nulls())):
        return {}
    distinct = spellings_of(cells.unique()).drop_nulls().unique().sort()
    if len(distinct) > MOST_STATUSES:
        return {}
    found: dict[str, Status] = {cell: status_of(cell) for cell in distinct}
    if not {"sale", "invoice", "purchase"}.isdisjoint(found):  # elsewhere, credit is a way to pay
        found |= {cell: "refund" for cell in found if cell == "credit"}
    n_known = sum(map(bool, found.values()))
    is_of_sales = "sale" in found.values() and (2 * n_known >= len(found) or mentions(cells.name, KIND_NAMES))
    return found if is_named or is_of_sales or n_known == len(found) else {}


def has_two_sides(cells: pl.Series) -> bool:
    """Whether a column says debit or credit, as a bank does. Either may be the sale."""
    if cells.dtype != pl.String or mentions(cells.name, f"{OTHER_TOPICS} payment pay paid tender"):
        return False
    sides = {"debit", "credit"}, {"dr", "cr"}, {"soll", "haben"}, {"dbit", "crdt"}, {"af", "bij"}
    return all(set(spellings_of(own.unique()).drop_nulls()) in sides for own in (cells.head(EXAMINED_LINES), cells))


def _flags(cells: pl.Series, status: Status) -> Iterator[tuple[str, Status]]:
    """The cells that set a flag: a yes, or in "Cancelled at" any date."""
    if mentions(cells.name, "at on date"):
        if cells.count() and status == "void":
            yield ANY_CELL, status
    elif (distinct := set(spellings_of(cells.unique()).drop_nulls())) <= TRUE | FALSE:
        yield from ((cell, status) for cell in sorted(distinct & TRUE))
