from deburr.cli import main

main()
