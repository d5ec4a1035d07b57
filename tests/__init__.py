"""A package, so that no installed one named `tests` can hide the helpers here."""
