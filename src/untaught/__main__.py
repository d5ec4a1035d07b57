"""`python -m untaught`."""

from untaught.cli.main import program

if __name__ == "__main__":
    program()
