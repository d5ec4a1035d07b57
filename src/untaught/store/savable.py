"""The classes that a model file may hold. A file names a class; only this list says where its code is.

A name, and a class's fields, are part of the file format: changing either takes a new version and a migration.
"""

_CLASSES_BY_MODULE = {
    "cluster.gaussians": ["Mixture"],
    "cluster.hierarchy": ["LabelledRows"],
    "cluster.kmeans": ["Centroids"],
    "cluster.medoids": ["Medoids"],
    "cluster.reach": ["Reach"],
    "features.compaction": ["Compaction"],
    "features.encoding": ["CategoryCoder", "Encoding", "NumberCoder"],
    "features.filling": ["Filling"],
    "features.gower": ["GowerCoding"],
    "features.levels": ["Levels"],
    "features.numbers": ["Scaling"],
    "features.plain": ["Codes", "Marks", "PlainNumbers"],
    "features.pictures": ["PictureCoder"],
    "features.pretrained": ["Pretrained"],
    "features.texts": ["TextCoder"],
    "features.vocabulary": ["Vocabulary"],
    "neighbors.metric": ["Metric"],
    "neighbors.nearest": ["NeighbourIndex"],
    "neighbors.space": ["Anchors"],
    "reduce.pca": ["Components"],
    "tables.table": ["ColumnSpec"],
    "verdict.categories": ["LinearMap"],
    "verdict.model": ["PieceModel"],
    "verdict.numbers": ["NumberMap"],
    "verdict.views": ["Projection"],
    "workflows.grouping": ["GroupPart"],
    "workflows.model": ["TableModel"],
    "workflows.row_map": ["MapPart"],
    "workflows.segments": ["SegmentPart"],
}
MODULE_OF = {name: f"untaught.{module}" for module, names in _CLASSES_BY_MODULE.items() for name in names}
