"""From a grid to records: titles, headers, totals and footnotes."""
