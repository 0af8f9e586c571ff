from synergy.cli import main

main()
