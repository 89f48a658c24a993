"""pqbatch import"""

import typer

app = typer.Typer()
