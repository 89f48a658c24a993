"""Makes a plug-in of a KEM or a signature scheme, from its folder or its built library."""

import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pqbatch.check.kat.digests import Bundle
from pqbatch.check.known_answer import PublishedChecksum, recognise
from pqbatch.errors import DisputeError, FaultError, InputError
from pqbatch.plugins.catalog import Catalog
from pqbatch.plugins.descriptors import NAME, Implementation
from pqbatch.plugins.runner import Launch
from pqbatch.wrap import naming, nist
from pqbatch.wrap.api import Api, NoSizeError, read_api
from pqbatch.wrap.build import Linker
from pqbatch.wrap.compiler import Compiler
from pqbatch.wrap.folder import Folder
from pqbatch.wrap.hints import NO_KAT, Hints
from pqbatch.wrap.install import Wrapped, install, scratch_beside
from pqbatch.wrap.interface import Interface, find_interface
from pqbatch.wrap.layouts import read_layout
from pqbatch.wrap.workshop import Workshop

_UNNAMED = "being-wrapped"


def wrap(
    directory: Path | None,
    launch: Launch,
    name: str = "",
    flags: Sequence[str] = (),
    hints: Hints | None = None,
    suffix: str = "",
    keep: bool = True,
) -> Wrapped:
    """Add a folder of any layout. Either part of `name`, PRIMITIVE/IMPLEMENTATION, may be empty."""
    hints = replace(hints or Hints(), primitive=name.partition("/")[0])
    if hints.baseline and not NAME.fullmatch(hints.baseline):
        raise InputError(f"--baseline takes an implementation alone, not {hints.baseline!r}")
    folder = read_layout(directory, launch.architecture, hints, flags)
    hints = _named_by_its_file(folder, hints, launch)
    compiler = Compiler(launch.target, hints.compiler)
    with tempfile.TemporaryDirectory(prefix="pqbatch-wrap-") as scratch:
        shop = Workshop(folder, compiler, flags, launch, Path(scratch))
        api, notes = _read_api(shop, hints, launch), shop.notes()
        name = naming.full_name(folder, api.title, name, hints.lanes, launch)
        if not hints.primitive and (known := _known_scheme(shop, api, hints, name, launch)):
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
            interface = find_interface(shop, api, hints, _random_bytes(primitive, catalog))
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


def read_interface(shop: Workshop, hints: Hints, launch: Launch) -> Interface:
    hints = _named_by_its_file(shop.folder, hints, launch)
    random_bytes = _random_bytes(hints.primitive, Catalog.schemes_only(launch))
    return find_interface(shop, _read_api(shop, hints, launch), hints, random_bytes)


def _named_by_its_file(folder: Folder, hints: Hints, launch: Launch) -> Hints:
    """The name of a file such as libmlkem512.a says more than a header that serves all sets."""
    if hints.primitive or not folder.library:
        return hints
    known = Catalog.schemes_only(launch).primitives()
    named = naming.library_scheme(folder.scheme, known)
    return replace(hints, primitive=named * any(each.name == named for each in known))


def _read_api(shop: Workshop, hints: Hints, launch: Launch) -> Api:
    """The primitive is asked only if the headers' macros do not do, since that loads plug-ins."""
    if not shop.folder.library:
        with suppress(NoSizeError):
            return read_api(shop, hints, {})
    return read_api(shop, hints, Catalog.discover(launch).sizes_of(hints.primitive))


def _random_bytes(primitive: str, catalog: Catalog) -> dict[str, int]:
    return next((each.random_bytes for each in catalog.primitives() if each.name == primitive), {})


def _known_scheme(shop: Workshop, api: Api, hints: Hints, name: str, launch: Launch) -> str:
    """Return the primitive that the code really is, if its own name for it is none of ours."""
    described = {each.name: each for each in Catalog.schemes_only(launch).primitives()}
    if (own := described.get(name.partition("/")[0])) and own.reference:
        return ""
    catalog, interface = Catalog.discover(launch), find_interface(shop, api, hints, {})
    references = filter(None, map(catalog.reference_of, described.values()))
    if all(_other_size(interface, each) for each in references):
        return ""
    strings = dict.fromkeys(["BASELINE", "KAT_SHA256", "SOURCE"], "")
    strings |= {"PRIMITIVE": _UNNAMED, "NAME": _UNNAMED, "KAT_GENERATOR": "nist"}
    with scratch_beside(naming.plugin_path(name, launch.target)) as built, suppress(FaultError):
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
