"""Small files of each kind that the workbench is given."""

import io

import numpy as np
import polars as pl
from openpyxl import Workbook


def sales_log():
    random = np.random.default_rng(0)
    invoices = np.repeat(np.arange(400), 3)
    days = np.datetime64("2023-01-01") + random.integers(0, 500, 400)
    columns = {
        "invoice": [f"I{each}" for each in invoices],
        "customer": [f"C{each}" for each in random.integers(0, 90, 400)[invoices]],
        "product": [f"P{each}" for each in (invoices % 8) * 3 + np.tile([0, 1, 2], 400)],
        "date": days[invoices].astype(str),
        "amount": random.lognormal(3, 1, 1200).round(2),
    }
    return pl.DataFrame(columns).write_csv().encode()


def links():
    random = np.random.default_rng(0)
    ends = random.integers(0, 15, (200, 2)) + 15 * random.integers(0, 3, (200, 1))
    return ("source,target\n" + "".join(f"n{one},n{other}\n" for one, other in ends if one != other)).encode()


def two_sorts():
    """Rows 1 to 4 are far out in a, and 5 to 8 in b."""
    rows = np.random.default_rng(0).normal(size=(600, 4))
    rows[:4, 0] += 12
    rows[4:8, 1] += 9
    return pl.DataFrame(rows.round(3), schema=list("abcd")).write_csv().encode()


def workbook():
    """Two sheets with the same columns, and their groups in the same rows."""
    random = np.random.default_rng(0)
    book = Workbook()
    book.active.title = "Notes"
    for title in ("Customers", "Products"):
        sheet = book.create_sheet(title)
        sheet.append(["size", "worth", f"{title} only"])
        for row in random.normal(size=(120, 3)) + 12 * (np.arange(120)[:, None] < 80):
            sheet.append(row.round(2).tolist())
    book.save(content := io.BytesIO())
    return content.getvalue()


PDF = b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n1 0 obj\n<< /Type /Catalog >>\nendobj\nstream\n" + bytes(range(256)) * 9
