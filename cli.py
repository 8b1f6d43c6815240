"""Runs `tkr` from a checkout: python cli.py --help"""

from tkr_search.commands import main

if __name__ == "__main__":
    main()
