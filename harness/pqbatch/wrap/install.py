"""Builds outside code, checks it, and only then adds it to the user's plug-ins."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pqbatch.base import paths
from pqbatch.check.checker import Checker
from pqbatch.check.kat.digests import Bundle
from pqbatch.check.known_answer import PublishedChecksum, recognise
from pqbatch.check.verdict import Verdict
from pqbatch.errors import DisputeError, FaultError, InputError, UnavailableError
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.descriptors import NAME, Implementation
from pqbatch.plugins.runner import Launch
from pqbatch.toolchain.build_recipe import recipe_path
from pqbatch.wrap import naming, nist
from pqbatch.wrap.api import Api, read_api
from pqbatch.wrap.build import Linker
from pqbatch.wrap.compiler import Compiler
from pqbatch.wrap.folder import Folder
from pqbatch.wrap.hints import NO_KAT, Hints
from pqbatch.wrap.interface import Interface, find_interface
from pqbatch.wrap.layouts import read_layout
from pqbatch.wrap.library import build_adapter, library_flags
from pqbatch.wrap.peers import Peer
from pqbatch.wrap.workshop import Workshop

_SEED = 1
_UNNAMED = "being-wrapped"


@dataclass(frozen=True)
class Wrapped:
    implementation: Implementation
    verdict: Verdict
    path: Path | None  # where it was saved, if it was
    notes: Sequence[str] = ()  # what was guessed or chosen, and what to try


def wrap(
    directory: Path,
    launch: Launch,
    name: str = "",
    flags: Sequence[str] = (),
    hints: Hints | None = None,
    suffix: str = "",
    keep: bool = True,
) -> Wrapped:
    """Add a folder of any layout. Either part of `name`, PRIMITIVE/IMPLEMENTATION, may be empty."""
    hints = hints or Hints()
    if hints.baseline and not NAME.fullmatch(hints.baseline):
        raise InputError(f"--baseline takes an implementation alone, not {hints.baseline!r}")
    folder = read_layout(directory, launch.architecture, hints, flags)
    compiler = Compiler(launch.target, hints.compiler)
    with tempfile.TemporaryDirectory(prefix="pqbatch-wrap-") as scratch:
        shop = Workshop(folder, compiler, flags, launch, Path(scratch))
        api = read_api(shop, hints)
        notes = [f"Read as {folder.provenance}", f"Built with {' '.join(shop.flags)}"]
        if {"-march=native", "-mcpu=native"}.intersection(shop.flags):
            notes[-1] += ", so for every instruction set of this processor"
        is_named = bool(name.partition("/")[0])
        name = naming.full_name(folder, api.title, name, hints.lanes, launch)
        if not is_named and (known := _known_scheme(shop, api, hints, name, launch)):
            notes.append(
                f"It calls itself {name.partition('/')[0]}, and gives {known}'s known answer."
            )
            name = f"{known}/{name.partition('/')[2]}"
        name = naming.with_suffix(name, suffix)
        primitive, _, implementation = name.partition("/")

        rivals: list[str] = []

        def build(catalog: Catalog, output: Path) -> None:
            rivals.extend(each.name for each in catalog.of_primitive(primitive))
            digest, generator = _published_digest(folder, api, hints, notes)
            _require_same_digest(digest, name, catalog)
            interface = find_interface(shop, api, hints)
            _require_same_sizes(interface, name, catalog)
            linker = Linker(shop, interface, hints)
            notes.extend(linker.notes())
            baseline = hints.baseline
            if hints.lanes > 1:
                baseline = baseline or naming.choose_baseline(name, hints.lanes, catalog)
                absent = ", once that is wrapped" * (baseline not in rivals)
                notes.append(f"Its batching gain is against {primitive}/{baseline}{absent}.")
            strings = {
                "PRIMITIVE": primitive,
                "NAME": implementation,
                "BASELINE": baseline,
                "KAT_SHA256": digest,
                "KAT_GENERATOR": generator,
                "SOURCE": _source(folder, api, interface, hints),
            }
            linker.build(strings, catalog, output)

        wrapped = install(name, launch, build, keep)
    fault = wrapped.verdict.fault
    is_unlike = isinstance(fault, DisputeError) or (fault and fault.what.endswith("known answer"))
    if is_unlike and rivals:
        notes.append(f"If it is another version of {primitive}, {_advice(name)}.")
    return replace(wrapped, notes=notes)


def _known_scheme(shop: Workshop, api: Api, hints: Hints, name: str, launch: Launch) -> str:
    """Return the primitive that the code really is, if its own name for it is none of ours."""
    described = {each.name: each for each in Catalog.schemes_only(launch).primitives()}
    if (own := described.get(name.partition("/")[0])) and own.reference:
        return ""
    catalog, interface = Catalog.discover(launch), find_interface(shop, api, hints)
    references = filter(None, map(catalog.reference_of, described.values()))
    if all(_other_size(interface, each) for each in references):
        return ""
    strings = dict.fromkeys(["BASELINE", "KAT_SHA256", "SOURCE"], "")
    strings |= {"PRIMITIVE": _UNNAMED, "NAME": _UNNAMED, "KAT_GENERATOR": "nist"}
    with _scratch_beside(naming.plugin_path(name, launch.target)) as built, suppress(FaultError):
        Linker(shop, interface, hints).build(strings, catalog, built)
        known = recognise(catalog.add_plugin(built)[0], catalog)
        return known.name if known and known is not own else ""
    return ""  # the check will meet that fault again, under the code's own name


def _published_digest(folder: Folder, api: Api, hints: Hints, notes: list[str]) -> tuple[str, str]:
    """Return the authors' digest of record 0, if they have one, and its generator."""
    nothing = "", folder.kat_generator
    if hints.kat:
        named = Path(hints.kat)
        return nothing if hints.kat == NO_KAT else nist.first_record_digest(named, api.is_kem)
    if folder.layout != "nist":
        return folder.kat_sha256, folder.kat_generator
    if not (found := nist.find_answers(folder.path, api.is_kem, api.sizes["sk"], api.title)):
        return nothing
    try:
        published = nist.first_record_digest(found, api.is_kem)
    except InputError as error:
        notes.append(f"Not used: {error}")
        return nothing
    notes.append(f"Known answers: {found} (--kat names others, or {NO_KAT})")
    return published


def _source(folder: Folder, api: Api, interface: Interface, hints: Hints) -> str:
    if not folder.checksum or not api.ciphertext_step or hints.kat:
        return folder.provenance
    bundle = Bundle(interface.items_in_sizes, api.ciphertext_step)
    return f"{folder.provenance}, {PublishedChecksum(folder.checksum, bundle)}"


def _advice(name: str) -> str:
    return f"name a primitive for it, as in --name {name.replace('/', '-other/')}"


def _require_same_digest(published: str, name: str, catalog: Catalog) -> None:
    for rival in catalog.of_primitive(name.partition("/")[0]):
        digest = catalog.kat_sha256(rival)
        if published and digest and digest != published:
            raise InputError(
                f"its known answers have another digest than {rival}'s, so it is another scheme "
                f"or version; {_advice(name)}"
            )


def _other_size(interface: Interface, rival: Implementation) -> tuple[str, int] | None:
    """Return a field whose size is not the rival's, and that size: 0 if it has no such field."""
    made = (field for each in rival.operations.values() for field in each.outputs)
    theirs = {field.name: field.size for field in made if not field.variable}
    unlike = (f for f, size in interface.sizes.items() if f != "sig" and size != theirs.get(f))
    return next(((field, theirs.get(field, 0)) for field in unlike), None)


def _require_same_sizes(interface: Interface, name: str, catalog: Catalog) -> None:
    for rival in catalog.of_primitive(name.partition("/")[0])[:1]:
        if found := _other_size(interface, rival):
            field, wanted = found
            whole = interface.sizes[field] * interface.items_in_sizes
            fits = wanted and whole % wanted == 0
            advice = f"or give --lanes {whole // wanted}" if fits else _advice(name)
            raise InputError(
                f"its {field} has {interface.sizes[field]} bytes and {rival}'s has "
                f"{wanted or 'none'}, so it is another scheme or version; {advice}"
            )


def wrap_library(peer: Peer, launch: Launch) -> Wrapped:
    if launch.target:
        raise UnavailableError(f"it calls an installed library, so it needs a real {launch.target}")
    flags = [*peer.flags, *library_flags(peer.library)]
    return install(
        str(peer),
        launch,
        lambda _, output: build_adapter(peer.adapter, peer.primitive, flags, output),
    )


def install(
    name: str, launch: Launch, build: Callable[[Catalog, Path], None], keep: bool = True
) -> Wrapped:
    destination = naming.plugin_path(name, launch.target)
    catalog = Catalog.discover(launch, leave_out=destination)
    if (taken := catalog.implementations.get(name)) and not taken.plugin.unbuilt:
        raise InputError(f"{name} is already in {taken.plugin.path}; choose another --name")

    with _scratch_beside(destination) as built:
        build(catalog, built)
        (implementation,) = catalog.add_plugin(built)
        verdict, is_kept = _judge(implementation, catalog)
        if is_kept and keep:
            recipe_path(destination).unlink(missing_ok=True)
            built.replace(destination)
            if recipe_path(built).exists():
                recipe_path(built).replace(recipe_path(destination))
    return Wrapped(implementation, verdict, destination if is_kept and keep else None)


@contextmanager
def _scratch_beside(destination: Path) -> Iterator[Path]:
    """Yield a place to build it in. The system's temporary folder may forbid running code."""
    paths.require_writable(destination.parent)
    with tempfile.TemporaryDirectory(prefix=".wrap-", dir=destination.parent) as scratch:
        yield Path(scratch, destination.name)


def _judge(newcomer: Implementation, catalog: Catalog) -> tuple[Verdict, bool]:
    """Return its verdict, and whether to keep it.

    Code in a dispute is kept, since the one that came first has no better claim to be timed.
    """
    with Checker(catalog, _SEED) as checker:
        # Those that are there have been compared with each other.
        verdict = checker.check(newcomer.configure(), most_rivals=1)
    if verdict.fault:
        verdict.fault.repeat = ()  # there may be no plug-in to check again
    is_sound = not any(each.fault for each in checker.verdicts.values())
    return verdict, is_sound or isinstance(verdict.fault, DisputeError)
