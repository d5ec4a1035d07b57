"""Episodes in a log of the events of many cards or users: a file for each test."""
