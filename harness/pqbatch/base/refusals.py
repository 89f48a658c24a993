"""Words the first mistake that a model found in a data file, on one line."""

import reprlib

from pydantic import ValidationError

from pqbatch.base.text import one_line
from pqbatch.errors import InputError

KEY = "<key>"  # in a cause, stands for the key whose value is wrong
_MAX_CHARACTERS = 400  # of a cause, or of one step of a place
_CAUSES = {"missing": "is missing", "too_short": "is empty"}
_EXPECTED = {
    "string_type": "text in quotes",
    "int_type": "a whole number",
    "float_type": "a number",
    "is_instance_of": "a number with a decimal point",  # InstanceOf is used for float alone
    "bool_type": "true or false",
    "list_type": "a list",
    "tuple_type": "a list",
    "dict_type": "a table",
    "model_type": "a table",
    "greater_than_equal": "at least {ge}",
    "less_than_equal": "at most {le}",
}


def refusal(error: ValidationError, file: object) -> InputError:
    mistake = error.errors()[0]
    kind, details = mistake["type"], mistake.get("ctx", {})
    if kind == "value_error":
        cause = str(details["error"])
    elif kind in _CAUSES:
        cause = f"{KEY} {_CAUSES[kind]}"
    else:
        expected = _EXPECTED.get(kind, "something else").format_map(details)
        cause = f"{KEY} must be {expected}, not {shown(mistake['input'])}"
    steps: list[str] = []
    for step in mistake["loc"]:
        steps.append(f"{steps.pop()} {step + 1}" if isinstance(step, int) else _shortened(step))
    if KEY in cause and steps:
        key = steps.pop()
        if isinstance(mistake["loc"][-1], int):
            name, _, number = key.rpartition(" ")
            key = f"entry {number} of {name}"
        cause = cause.replace(KEY, key, 1)
    return InputError(one_line(f"{', '.join([str(file), *steps])}: {_shortened(cause)}"))


def shown(value: object) -> str:
    """Return a value much as a file spells it, and briefly whatever its size."""
    if isinstance(value, list | tuple | dict):
        return "a table" if isinstance(value, dict) else "a list"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, int) and abs(value) > 1e100:  # str() refuses the longest
        return "a huge number"
    return f"the text {reprlib.repr(value)}" if isinstance(value, str) else str(value)


def _shortened(text: str) -> str:
    half = _MAX_CHARACTERS // 2
    return text if len(text) <= _MAX_CHARACTERS else f"{text[:half]}...{text[-half:]}"
