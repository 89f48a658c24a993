"""report.html in a real browser: on a phone and on a desk, by day and by night."""

import html
import json
import re
import shutil
import subprocess

import pytest

from pqbatch.report.rendering import render
from support.summarised_runs import summarised_run, sweep

SCREENS = {"phone": (360, 740), "desk": (1366, 768)}
# A headless window is at least 500 pixels wide, so each screen is a frame.
PROBE = """
<script>
function look(frame) {
  const view = frame.contentWindow, page = view.document, all = s => [...page.querySelectorAll(s)];
  const box = element => element.getBoundingClientRect(), style = e => view.getComputedStyle(e);
  const seen = selector => all(selector).filter(element => element.checkVisibility());
  const closed = {
    tables: seen("table").length,
    answerTop: box(all("table")[0]).top,
    pictureBottom: box(all("img")[0]).bottom,
    warningTop: box(all(".warning")[0]).top,
    headings: all("h2").map(heading => heading.textContent),
    scales: all("img").map(image => box(image).width / image.naturalWidth),
    isPlotFirst: all("h2")[1].nextElementSibling.tagName == "FIGURE",
  };
  all("details").forEach(details => details.open = true);
  return {
    ...closed,
    winners: seen("tr.winner").map(row => [...row.cells].slice(0, 2).map(c => c.textContent)),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    ground: style(page.body).backgroundColor,
    inks: [...new Set(all("p, td, a, summary, dt, .fastest").map(e => style(e).color))],
    filter: style(all("img")[0]).filter,
    fetched: view.performance.getEntriesByType("resource").length,
    scripts: all("script").length,
  };
}
onload = () => {
  const frames = [...document.querySelectorAll("iframe")];
  const found = JSON.stringify(Object.fromEntries(frames.map(frame => [frame.id, look(frame)])));
  document.body.textContent = found;
};
</script>
"""


@pytest.fixture(scope="module")
def framed_page(tmp_path_factory):
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    folder = tmp_path_factory.mktemp("page")
    groups = [
        sweep(f"{name}/plain {operation}", {1: 9000, 4: 9000, 16: 9000})
        | sweep(f"{name}/avx2-x4 {operation}", {1: 4000, 4: 2000, 16: 2000})
        for name, operation in (("kem", "encaps"), ("kem", "decaps"), ("s" * 48, "sign"))
    ]
    run = summarised_run(folder / "run", groups)
    run.environment["warnings"] = {"kem": "<script>a toy</script>"}
    page = html.escape(render([run], "html"))
    frames = (
        f'<iframe id="{name}" width="{width}" height="{height}" srcdoc="{page}"></iframe>'
        for name, (width, height) in SCREENS.items()
    )
    (folder / "frames.html").write_text(f"<meta charset=utf-8>{PROBE}<body>{''.join(frames)}")
    return folder / "frames.html"


def luminance(colour):
    """By WCAG 2."""
    shares = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    linear = [s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("is_dark", [False, True])
@pytest.mark.long
def test_the_page_opens_on_the_answer_and_fits(framed_page, tmp_path, is_dark):
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    options += [f"--user-data-dir={tmp_path}", "--no-first-run", "--disable-component-update"]
    options += [f"--blink-settings=preferredColorScheme={int(not is_dark)}", "--dump-dom"]
    done = subprocess.run(
        ["chromium", *options, framed_page.as_uri()], capture_output=True, text=True, check=True
    )
    screens = json.loads(html.unescape(re.search(r"<body>(.*)</body>", done.stdout, re.S)[1]))
    for name, (_, height) in SCREENS.items():
        seen = screens[name]
        assert seen["headings"][:3] == ["What batching buys here", "kem", "s" * 48]
        assert seen["answerTop"] < min(2 * height, seen["warningTop"])
        assert seen["pictureBottom"] < 1.25 * height
        assert seen["isPlotFirst"]
        assert seen["tables"] == 1
        assert seen["winners"] == [["avx2-x4", "4"]] * 3
        assert seen["overflow"] == 0
        assert min(seen["scales"]) > 0.85  # of text set at 8 points or more
        assert (seen["fetched"], seen["scripts"]) == (0, 0)
        ground = luminance(seen["ground"])
        assert (ground < 0.05, "invert" in seen["filter"]) == (is_dark, is_dark)
        for ink in seen["inks"]:
            darker, lighter = sorted([ground, luminance(ink)])
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5, ink
