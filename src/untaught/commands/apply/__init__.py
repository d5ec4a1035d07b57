"""`apply`: a saved model places new rows."""
