"""Whether new rows resemble the training rows."""
