"""pqbatch compare, pqbatch merge"""

import typer

app = typer.Typer()
