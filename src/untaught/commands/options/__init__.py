"""What each command can be told. Nothing heavy is imported here, as the command line's help is made of it."""
