"""Your file: every job on an uploaded table. The work is kept here, step by step, and the page only draws it."""
