"""Text from plug-ins, tools and files, made safe to show."""


def one_line(text: str) -> str:
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def printable(raw: bytes) -> str:
    """Return a plug-in's text as one line with no terminal controls."""
    return " ".join(one_line(raw.decode(errors="replace")).split())
