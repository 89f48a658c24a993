from pqbatch.cli import main

main()
