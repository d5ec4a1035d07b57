"""The stored names of the classes for cyclic, set and vector columns. As in `savable`, they never change."""

STORED_BLOCKS = {
    "CircleCoder": "untaught.features.block_coders.CircleCoder",
    "SetCoder": "untaught.features.block_coders.SetCoder",
    "VectorCoder": "untaught.features.block_coders.VectorCoder",
    "Remoteness": "untaught.features.remoteness.Remoteness",
}
STORED_BLOCK_NAMES = {path: name for name, path in STORED_BLOCKS.items()}
