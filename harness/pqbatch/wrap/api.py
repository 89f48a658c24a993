"""Asks the compiler what a folder's headers say: the sizes, and the functions' real names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pqbatch.errors import InputError
from pqbatch.plugins.descriptors import MAX_FIELD_BYTES
from pqbatch.wrap.compiler import CXX_SUFFIXES
from pqbatch.wrap.headers import CXX_HEADERS
from pqbatch.wrap.hints import Hints
from pqbatch.wrap.prototypes import STANDARD_NAMES, declared_sizes
from pqbatch.wrap.workshop import Workshop

SIZE_MACROS = {
    "pk": "PUBLICKEYBYTES",
    "sk": "SECRETKEYBYTES",
    "ct": "CIPHERTEXTBYTES",
    "ss": "BYTES",
    "sig": "BYTES",
}


class NoSizeError(InputError):
    pass


@dataclass(frozen=True)
class Api:
    is_kem: bool
    sizes: dict[str, int]  # as the headers give them, which may be for several items
    names: dict[str, str]  # what the macros make of each standard name
    title: str  # CRYPTO_ALGNAME, if there is one
    text: str  # the headers, preprocessed
    # A bare product as the ciphertext's size makes SUPERCOP's test spoil every nth byte only.
    # It is 0 for another bare expression, whose effect on that test is not followed here.
    ciphertext_step: int


def read_api(shop: Workshop, hints: Hints, known: Mapping[str, int]) -> Api:
    """A size is the user's, the headers' macro, the `known` primitive's, or a parameter's bound.
    A library's header may be set for another parameter set than its code, so its macros give way.
    """
    folder = shop.folder
    expressions = {name: folder.size_prefix + macro for name, macro in SIZE_MACROS.items()}
    expressions |= {name: str(size) for name, size in known.items() if folder.library}
    expressions |= {name: text for name, text in hints.sizes.items() if name in SIZE_MACROS}
    questions = {name: folder.function_prefix + name for name in STANDARD_NAMES}
    questions |= expressions | {"title": "CRYPTO_ALGNAME"}
    asked = [f"pqbatch_asks_{key} {question};" for key, question in questions.items()]
    text = shop.preprocess(_write_probe(shop, "names", asked))
    answers = dict(re.findall(r"pqbatch_asks_(\w+)\s+([^;]*?)\s*;", text))

    def is_given(name: str) -> bool:
        return name in hints.sizes or answers[name] != folder.size_prefix + SIZE_MACROS[name]

    others = declared_sizes(text) | {name: str(size) for name, size in known.items()}
    is_kem = is_given("ct") or ("ct" in others and not is_given("sig"))
    fields = ("pk", "sk", "ct", "ss") if is_kem else ("pk", "sk", "sig")
    for name in (name for name in fields if not is_given(name)):
        if name not in others:
            raise NoSizeError(
                f"CRYPTO_{SIZE_MACROS[name]} is not defined by {' or '.join(folder.api_headers)} "
                f"in {folder.path}; name a primitive that `list` shows with --name, the right "
                f"header with --header, or give --size {name}=BYTES"
            )
        expressions[name] = others[name]
    measured = {name: f"({expressions[name]})" for name in fields}
    if is_kem:
        measured["step"] = "(0 % {0}) == 0 ? 1 % {0} : 0".format(expressions["ct"])
    sizes = evaluate(shop, measured)
    for name in (name for name in fields if not 0 < sizes[name] <= MAX_FIELD_BYTES):
        raise InputError(f"its {name} has {sizes[name]} bytes, not 1 to {MAX_FIELD_BYTES >> 20} MB")
    return Api(
        is_kem=is_kem,
        sizes={name: sizes[name] for name in fields},
        names={name: answers[name] for name in STANDARD_NAMES},
        title="".join(re.findall(r'"([^"]*)"', answers["title"])),
        text=text,
        ciphertext_step=sizes.get("step", 1),
    )


def evaluate(shop: Workshop, expressions: dict[str, str]) -> dict[str, int]:
    """Return each value as the size of an array, so that nothing need be run."""
    arrays = [f"char pqbatch_{name}[1 + ({value})];" for name, value in expressions.items()]
    probe = _write_probe(shop, "sizes", arrays)
    compiled = probe.with_suffix(".o")
    plain = ["-fno-lto", "-fno-common", "-fno-sanitize=all"]
    shop.compiler.run([*shop.command(probe), *plain, "-c", "-o", compiled])
    sizes = {name: rest[-1] for name, *rest in shop.compiler.symbols(compiled)}
    return {name: int(sizes[f"pqbatch_{name}"], 16) - 1 for name in expressions}


def _write_probe(shop: Workshop, name: str, lines: list[str]) -> Path:
    sources = shop.folder.parts[0].sources
    is_cxx = sum(file.suffix in CXX_SUFFIXES for file in sources) > sum(
        file.suffix == ".c" for file in sources
    )
    is_cxx |= any(Path(each).suffix in CXX_HEADERS for each in shop.folder.api_headers)
    probe = shop.scratch / f"{name}{'.cpp' if is_cxx else '.c'}"
    includes = ["<stddef.h>", "<stdint.h>", *(f'"{each}"' for each in shop.folder.api_headers)]
    text = "\n".join([*(f"#include {each}" for each in includes), *lines, ""])
    probe.write_text(text, encoding="utf-8")
    return probe
