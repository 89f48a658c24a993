"""Builds outside code, checks it, and only then adds it to the user's plug-ins."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pqbatch import paths
from pqbatch.catalog import Catalog
from pqbatch.check import Checker, Verdict
from pqbatch.checksum import PublishedChecksum
from pqbatch.constant_time.recipe import recipe_path
from pqbatch.descriptors import NAME, Implementation
from pqbatch.errors import FaultError, InputError, UnavailableError
from pqbatch.kat.digests import Bundle
from pqbatch.runner import Launch
from pqbatch.wrap import naming, nist
from pqbatch.wrap.api import Api, read_api
from pqbatch.wrap.build import Linker
from pqbatch.wrap.compiler import Compiler
from pqbatch.wrap.folder import Folder
from pqbatch.wrap.interface import Interface, find_interface
from pqbatch.wrap.layouts import read_layout
from pqbatch.wrap.library import build_adapter, library_flags
from pqbatch.wrap.peers import Peer
from pqbatch.wrap.recipe import NO_KAT, Recipe
from pqbatch.wrap.workshop import Workshop

_SEED = 1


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
    recipe: Recipe | None = None,
    suffix: str = "",
    keep: bool = True,
) -> Wrapped:
    """Add a folder of any layout. Either part of `name`, PRIMITIVE/IMPLEMENTATION, may be empty."""
    recipe = recipe or Recipe()
    if recipe.baseline and not NAME.fullmatch(recipe.baseline):
        raise InputError(f"--baseline takes an implementation alone, not {recipe.baseline!r}")
    folder = read_layout(directory, launch.architecture, recipe)
    compiler = Compiler(launch.target, recipe.compiler)
    with tempfile.TemporaryDirectory(prefix="pqbatch-wrap-") as scratch:
        shop = Workshop(folder, compiler, flags, launch, Path(scratch))
        api = read_api(shop, recipe)
        name = naming.full_name(folder, api.title, name, recipe.lanes, launch)
        name = naming.with_suffix(name, suffix)
        primitive, _, implementation = name.partition("/")
        notes = [f"Read as {folder.provenance}"]

        rivals: list[str] = []

        def build(catalog: Catalog, output: Path) -> None:
            rivals.extend(each.name for each in catalog.of_primitive(primitive))
            digest, generator = _published_digest(folder, api, recipe, notes)
            _require_same_digest(digest, name, catalog)
            interface = find_interface(shop, api, recipe)
            _require_same_sizes(interface, name, catalog)
            linker = Linker(shop, interface, recipe)
            notes.extend(linker.notes())
            baseline = recipe.baseline
            if recipe.lanes > 1:
                baseline = baseline or naming.choose_baseline(name, recipe.lanes, catalog)
                absent = ", once that is wrapped" * (baseline not in rivals)
                notes.append(f"Its batching gain is against {primitive}/{baseline}{absent}.")
            strings = {
                "PRIMITIVE": primitive,
                "NAME": implementation,
                "BASELINE": baseline,
                "KAT_SHA256": digest,
                "KAT_GENERATOR": generator,
                "SOURCE": _source(folder, api, interface, recipe),
            }
            linker.build(strings, catalog, output)

        wrapped = install(name, launch, build, keep)
    fault = wrapped.verdict.fault
    if fault and "disagrees with" in fault.headline and rivals:
        notes.append(f"If it is another version of {primitive}, {_advice(name)}.")
    return replace(wrapped, notes=notes)


def _published_digest(
    folder: Folder, api: Api, recipe: Recipe, notes: list[str]
) -> tuple[str, str]:
    """Return the authors' digest of record 0, if they have one, and its generator."""
    nothing = "", folder.kat_generator
    if recipe.kat:
        named = Path(recipe.kat)
        return nothing if recipe.kat == NO_KAT else nist.first_record_digest(named, api.is_kem)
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


def _source(folder: Folder, api: Api, interface: Interface, recipe: Recipe) -> str:
    if not folder.checksum or not api.ciphertext_step or recipe.kat:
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


def _require_same_sizes(interface: Interface, name: str, catalog: Catalog) -> None:
    for rival in catalog.of_primitive(name.partition("/")[0])[:1]:
        made = (field for each in rival.operations.values() for field in each.outputs)
        theirs = {field.name: field.size for field in made if not field.variable}
        for field, size in interface.sizes.items():
            if field != "sig" and size != theirs.get(field):
                wanted = theirs.get(field, 0)
                whole = size * interface.items_in_sizes
                fits = wanted and whole % wanted == 0
                advice = f"or give --lanes {whole // wanted}" if fits else _advice(name)
                raise InputError(
                    f"its {field} has {size} bytes and {rival}'s has {wanted or 'none'}, so it is "
                    f"another scheme or version; {advice}"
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
    paths.require_writable(destination.parent)
    catalog = Catalog.discover(launch, leave_out=destination)
    if taken := catalog.implementations.get(name):
        raise InputError(f"{name} is already in {taken.plugin.path}; choose another --name")

    # Beside the destination, since the system's temporary folder may forbid running code.
    with tempfile.TemporaryDirectory(prefix=".wrap-", dir=destination.parent) as scratch:
        built = Path(scratch, destination.name)
        build(catalog, built)
        (implementation,) = catalog.add_plugin(built)
        verdict, is_sound = _judge(implementation, catalog)
        if verdict.fault:
            verdict.fault.repeat = ()  # there is no plug-in to check again
        if is_sound and keep:
            recipe_path(destination).unlink(missing_ok=True)
            built.replace(destination)
            if recipe_path(built).exists():
                recipe_path(built).replace(recipe_path(destination))
    return Wrapped(implementation, verdict, destination if is_sound and keep else None)


def _judge(newcomer: Implementation, catalog: Catalog) -> tuple[Verdict, bool]:
    """Return its verdict, and whether neither it nor its reference is at fault."""
    with Checker(catalog, _SEED) as checker:
        verdict = checker.check(newcomer.configure())
        if verdict.status != "ok":
            return verdict, not any(each.fault for each in checker.verdicts.values())
        # As the plainest it becomes the reference, and must then agree with what was there.
        if verdict.references[next(iter(newcomer.operations))].implementation is newcomer:
            rivals = [e for e in catalog.of_primitive(newcomer.primitive) if e is not newcomer]
            for rival in rivals[:1]:
                fault = checker.check(rival.configure()).fault
                if fault and str(newcomer) in fault.headline:
                    fault = FaultError(str(newcomer), f"disagrees with {rival}", str(fault))
                    return Verdict("failed", str(fault), fault), False
    return verdict, True
