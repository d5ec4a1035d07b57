"""Charts, as the plain dictionaries that Plotly draws. Building its figure objects would cost half a second."""
