"""The columns of a gene table that say where a gene lies, and are no samples."""

from collections.abc import Sequence

from untaught.tables.hints import words_of

_FILLERS = frozenset(words_of("gene tx transcript exon cds chrom chromosome effective eff pos position bp content"))
_MEASURES = frozenset(words_of("start end stop length len width gc"))
_GENOME = frozenset(words_of("gene geneid genes chr chrom chromosome seqnames strand transcript ensembl"))
FEWEST_SAMPLES = 2


def gene_positions(names: Sequence[str], numbers: Sequence[str]) -> list[str]:
    """Those of the columns of `numbers` that describe genes, if the table's `names` show that its rows are genes.

    >>> gene_positions(["Geneid", "Start", "gene_length", "liver", "lung"], ["Start", "gene_length", "liver", "lung"])
    ['Start', 'gene_length']
    """
    # Annotations come first, and a wide table has too many names to read.
    words = {name: set(words_of(name)) for name in names[:12] if not any(map(str.isdigit, name))}
    if "target_id" not in names and all(map(_GENOME.isdisjoint, words.values())):  # kallisto has the first
        return []
    found = [name for name, own in words.items() if name in numbers and own & _MEASURES and own <= _MEASURES | _FILLERS]
    return found if len(numbers) - len(found) >= FEWEST_SAMPLES else []
