"""What the process that commands are forked from does once, so that no command has to."""

import gc
import importlib
import io
import pkgutil

import pandas as pd
from matplotlib.figure import Figure

import pqbatch
from pqbatch.base.datafile import FileModel
from pqbatch.cli import dispatch


def _import_the_package():
    for module in pkgutil.walk_packages(pqbatch.__path__, "pqbatch."):
        if module.name != "pqbatch.__main__":
            importlib.import_module(module.name)


def _build_models(model):
    for each in model.__subclasses__():
        each.model_rebuild()
        _build_models(each)


def _use_the_libraries():
    """Each imports more of itself, or looks for fonts, when it is first used."""
    dispatch.build("run")
    pd.read_csv(io.StringIO("a,b\nx,1\n")).groupby("a").sum().to_csv()
    figure = Figure(layout="constrained")
    figure.subplots().plot([1], label="a")
    figure.legend()
    for image_format in ("svg", "pdf", "png"):
        figure.savefig(io.BytesIO(), format=image_format)


_import_the_package()
_build_models(FileModel)
_use_the_libraries()
gc.freeze()  # or a command's first collection would copy every page
