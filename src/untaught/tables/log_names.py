"""What shops, tills and banks call the columns of a log, in several languages."""

import re
import unicodedata
from collections.abc import Iterable

from untaught.tables.hints import word_set, words_of

# Each lists the likeliest first. Words are in lower case, with no accents.
CUSTOMERS = (
    "customer cust client kunde kunden cliente klant klient kund musteri buyer kaufer shopper purchaser member "
    "mitglied user usuario utilisateur account patient donor payer guest household subscriber loyalty email mail "
    "correo courriel 顧客 客户 会員 会员 고객 клиент покупатель"
)
ORDERS = (
    "order invoice basket receipt transaction trans txn cart bill sale booking bestellung bestell auftrag auftrags "
    "rechnung rechnungs beleg bon commande facture pedido factura fatura orden ordine fattura bestelling factuur "
    "zamowienie zamowienia siparis ticket 注文 订单 주문 заказ заказа"
)
ITEMS = (
    "item lineitem product sku stock article artikel produkt produit producto produto articulo prodotto articolo urun "
    "movie film book song track artist 商品 상품 товар"
)
TOTALS = "total subtotal gesamt gesamtbetrag gesamtpreis summe totale totaal totalt toplam 合計 合计 итого"
AMOUNTS = (
    f"amount amt {TOTALS} revenue sales spend spent paid betrag umsatz montant importe monto importo valor bedrag "
    "belopp kwota tutar 金額 金额 금액 сумма"
)
PRICES = "price preis einzelpreis stuckpreis prix precio preco prezzo prijs pris cena fiyat fare 単価 单价 цена"
QUANTITIES = "quantity qty units menge anzahl quantite qte cantidad quantidade quantita aantal antal ilosc adet 数量"
CURRENCIES = "currency ccy curr wahrung waehrung devise moneda moeda divisa valuta waluta 通貨 币种 валюта"
RATINGS = "rating ratings stars star bewertung sterne calificacion valoracion puntuacion avaliacao voto liked"
# The two ends of a link
SOURCES = word_set("source src from sender origin caller follower")
TARGETS = word_set("target dst dest destination to receiver recipient callee followee")

# Words that go with a key without changing what it names
KEY_ENDINGS = "id no nr num number nummer numero code codigo key ref reference name nome nombre nom 番号 编号 号 名"
KEY_FILLERS = word_set(f"{KEY_ENDINGS} n e de du del do da di of line unique billing address card description title")


def bare_words(text: str) -> list[str]:
    """
    >>> bare_words("N° de Quantité"), bare_words("wc-on_hold")
    (['n', 'de', 'quantite'], ['wc', 'on', 'hold'])
    """
    if text.isascii():
        return words_of(text)
    letters = unicodedata.normalize("NFKD", text.replace("º", " "))
    return words_of(unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", letters)))


def mentions(name: str, vocabulary: str) -> bool:
    """Whether a word of `name` is in `vocabulary`."""
    return not set(bare_words(name)).isdisjoint(vocabulary.split())


def mentioning(names: Iterable[str], vocabulary: str) -> list[str]:
    """The names with a word of `vocabulary`: by the likeliest word, then the shortest name.

    >>> mentioning(["Tax total", "day", "Total", "Montant"], AMOUNTS)
    ['Total', 'Tax total', 'Montant']
    """
    return _ranked({name: bare_words(name) for name in names}, vocabulary)


def keys_named(names: Iterable[str], vocabulary: str) -> list[str]:
    """The names that say which one of `vocabulary` a row belongs to, and nothing else about it.

    >>> keys_named(["Email", "customer_age", "Kundennummer", "ID do cliente"], CUSTOMERS)
    ['Kundennummer', 'ID do cliente', 'Email']
    """
    known = set(vocabulary.split())
    fillers = KEY_FILLERS - known
    ending = re.compile(f"({KEY_ENDINGS.replace(' ', '|')})$")
    stems = {
        name: [word if word in known else ending.sub("", word) for word in bare_words(name) if word not in fillers]
        for name in names
    }
    return _ranked({name: words for name, words in stems.items() if known.issuperset(words)}, vocabulary)


def _ranked(words_by_name: dict[str, list[str]], vocabulary: str) -> list[str]:
    places = {word: place for place, word in enumerate(vocabulary.split())}
    ranks = {
        name: (min(found), len(words))
        for name, words in words_by_name.items()
        if (found := [places[word] for word in words if word in places])
    }
    return sorted(ranks, key=ranks.__getitem__)
