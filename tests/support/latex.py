"""LaTeX set by pdfLaTeX in a real class, and read back as text."""

import re
import shutil
import subprocess

import pytest


def compile_latex(folder, body, document_class="article", options=""):
    """Return the text of the pages. Nothing may overflow, and no label may repeat."""
    if not all(map(shutil.which, ("pdflatex", "pdftotext", "kpsewhich"))):
        pytest.skip("pdflatex or pdftotext is not installed")
    if subprocess.run(["kpsewhich", f"{document_class}.cls"], check=False).returncode:
        pytest.skip(f"{document_class}.cls is not installed")
    preamble = rf"\documentclass[{options}]{{{document_class}}}\usepackage{{booktabs}}"
    (folder / "paper.tex").write_text(f"{preamble}\\begin{{document}}\n{body}\n\\end{{document}}\n")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout[-2000:]
    assert not re.findall(r"Overfull.*|Float too large.*", done.stdout)
    labels = re.findall(r"\\newlabel\{(.*?)\}", (folder / "paper.aux").read_text())
    assert len(set(labels)) == len(labels)
    return subprocess.check_output(["pdftotext", "-layout", folder / "paper.pdf", "-"], text=True)
