from formbook.cli import main

main()
