"""pqbatch regress"""

import typer

app = typer.Typer()
