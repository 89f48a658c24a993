"""A profile as tables for people, or as one flat CSV."""

from pqbatch.profile.footprints import Profile, Share, section_bytes
from pqbatch.report import table
from pqbatch.results.columns import CASE_COLUMNS
from pqbatch.results.folder import csv_text

FORMATS = (*table.DOCUMENTS, "csv")
_FIGURES = ("stack_bytes", "text_bytes", "data_bytes", "bss_bytes")
_SHARES = ("hashing_percent", "hashing_percent_margin")
_COLUMNS = (*CASE_COLUMNS, *_FIGURES, *_SHARES, "heap_bytes")


def render(profile: Profile, machine: str, format_name: str) -> str:
    if format_name == "csv":
        return _csv(profile)
    tables = [_operations(profile), _sizes(profile)]
    return table.DOCUMENTS[format_name](f"Profile on {machine}", tables, profile.left_out)


def _csv(profile: Profile) -> str:
    rows = []
    for case, each in profile.footprints.items():
        share = each.hashing
        shares = (round(share.percent, 2), round(share.margin, 2)) if share else (None, None)
        cells = [*case.name, each.stack_bytes, *section_bytes([each]), *shares, each.heap_bytes]
        rows.append(dict(zip(_COLUMNS, cells, strict=True)))
    return csv_text(_COLUMNS, rows)


def _operations(profile: Profile) -> table.Table:
    rows = [
        [
            str(case.configuration),
            case.operation_name,
            str(case.batch),
            f"{each.stack_bytes:,}",
            f"{each.heap_bytes:,}",
            f"{section_bytes([each])[0]:,}",
            *_share_cells(each.hashing),
        ]
        for case, each in profile.footprints.items()
    ]
    headings = ["implementation", "operation", "batch", "stack", "heap", "code"]
    headings += ["hashing", "ceiling"]
    notes = [
        "Stack, heap and code are in bytes, for the whole call. Heap is the most that it holds at "
        "once from malloc. Hashing is a share of its time, with a 95% interval, for built-in "
        "schemes run natively.",
        "The ceiling is the speedup if hashing took no time: the most that batching hashes alone "
        "can still gain.",
    ]
    return table.Table("Operations", headings, "llrrrrrr", rows, notes)


def _share_cells(share: Share | None) -> list[str]:
    if share is None:
        return ["", ""]
    rest = 100 - share.percent
    # Within a few margins of 100%, the ratio is mostly noise.
    is_sharp = rest > 4 * share.margin
    ceiling = f"{100 / rest:.1f}x" if is_sharp else f"over {100 / (rest + share.margin):.0f}x"
    return [f"{share.percent:.1f}% ± {share.margin:.1f}", ceiling]


def _sizes(profile: Profile) -> table.Table:
    rows = [
        [str(configuration), str(batch), *(f"{size:,}" for size in section_bytes(footprints))]
        for (configuration, batch), footprints in profile.by_code().items()
    ]
    notes = [
        "Code is the functions that the operations above entered. The other two are of the whole "
        "plug-in, which may hold other implementations."
    ]
    headings = ["implementation", "batch", "code", ".data", ".bss"]
    return table.Table("Size in bytes", headings, "lrrrr", rows, notes)
