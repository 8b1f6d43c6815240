from tkr_search.commands import main

if __name__ == "__main__":
    main()
