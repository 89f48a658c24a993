"""Prepares clang's output for MemorySanitizer, which is made to find bugs and not to prove.

Left alone it drops marks in silence: it follows no carry and no high half of a product, and takes a
shuffle to leave bytes in place. It raises false alarms at other intrinsics and at optimisation
barriers, and lets a `select` pass that a compiler may turn into a branch.

All repairs rest on one fact. `shl 0, x` is zero, and is marked throughout if any bit of x is. So
an exclusive or with it keeps a value and spreads a mark.
"""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

_NAME = r'%(?:[-\w.$]+|"[^"]*")'
_NUMBERS = r"(?:<\d+ x \w+>|i\d+|half|float|double)"
_INTEGERS = r"(?:<\d+ x i\d+>|i\d+)"
_ATTRIBUTES = r"(?:(?:noundef|nonnull|signext|zeroext|align \d+|dereferenceable\(\d+\)) )*"
# It makes no code. <iostream> has one, and so does wrapped code whose generator was replaced.
_SYMBOL_DIRECTIVE = re.compile(r'module asm "\.(?:globl|weak|hidden) \w+"')
_DEFINITION = re.compile(rf"  (?:({_NAME}) = )?(.*)")
_CARRYING = re.compile(rf"(?:add|sub|mul|[su]div|[su]rem)(?: nuw| nsw| exact)* ({_INTEGERS}) ")
_LANE_COMPARISON = re.compile(r"icmp (?:samesign )?[su][lg][te] (<(\d+) x i\d+>) (.*)")
_SELECT = re.compile(rf"select (?:[a-z]+ )*i1 ({_NAME}),")
_CALL = r"(?:tail |notail )?call (?:[a-z]+ |range\([^)]*\) )*?(void|\{.*\}|<\d+ x \w+>|\S+|.+?\*)"
_ARGUMENTS = r"\((.*)\)(?: #\d+)?(?:, !.*)?$"
_INTRINSIC = re.compile(
    rf"{_CALL} @llvm\.((?:x86|[su](?:add|sub|mul|min|max|cmp)|abs|ct(?:pop|lz|tz)|vector\.reduce|"
    rf"masked\.(?:gather|scatter))\.[\w.]+){_ARGUMENTS}"
)
_ASSEMBLY = re.compile(rf'{_CALL} asm (?:[a-z]+ )*"([^"]*)", "([^"]*)"{_ARGUMENTS}')
# Public and secret data share vectors, in lanes of 64 bits at least. These keep such lanes apart.
_LANEWISE = re.compile(
    r"(?:[su](?:add|sub|min|max)|abs|ct\w+)\..*|x86\.\w+\.(?:pternlog|v?pm(?:ul|add)|pavg|psad|"
    r"psign|pblendvb|blendv|ps(?:ll|rl|ra)[iv]|vpdp).*"
)
_LEAVES_REGISTERS = re.compile(r"[(\[]|\b(?:j[a-z]+|call|loop\w*|rep\w*|push\w*|pop[lq]?)\b|\.byte")
_UNSEEN = "!nosanitize !{}"


@dataclass(frozen=True)
class Rewritten:
    text: str
    gaps: list[str]  # what it has that cannot be followed


def rewrite(module: str) -> Rewritten:
    writer = _Writer()
    for line in module.split("\n"):
        writer.take(line)
    return Rewritten("\n".join(writer.lines), list(dict.fromkeys(writer.gaps)))


def _split(text: str) -> list[str]:
    """Split a list at the commas that are in no brackets."""
    parts, depth, start = [], 0, 0
    for mark in re.finditer(r'"[^"]*"|[][(){}<>,]', text):
        depth += (mark[0] in "([{<") - (mark[0] in ")]}>")
        if mark[0] == "," and depth == 0:
            parts.append(text[start : mark.start()].strip())
            start = mark.end()
    return [*parts, text[start:].strip()] if text else []


def _fields(type_: str) -> list[str]:
    return _split(type_[1:-1]) if type_.startswith("{") else [type_]


def _bits(type_: str) -> int:
    if vector := re.fullmatch(r"<(\d+) x (\w+)>", type_):
        return int(vector[1]) * _bits(vector[2])
    return {"half": 16, "float": 32, "double": 64}.get(type_) or int(type_[1:])


def _in_lanes(bits: int, lanes: int) -> str:
    return f"<{lanes} x i{bits // lanes}>" if lanes > 1 else f"i{bits}"


def _variables(arguments: Sequence[str]) -> list[tuple[str, str]]:
    """Return the type and name of each argument that is a number and no constant."""
    found = (re.fullmatch(rf"({_NUMBERS}) {_ATTRIBUTES}({_NAME})", each) for each in arguments)
    return [(each[1], each[2]) for each in found if each]


def _has_pointers(text: str) -> bool:
    return bool(re.search(r"\*|\bptr\b", text))


class _Writer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.gaps: list[str] = []
        self._numbers = itertools.count()

    def take(self, line: str) -> None:
        if line.startswith("attributes #") and '"target-cpu"' in line:
            line = line.replace("{", "{ sanitize_memory", 1)
        elif line.startswith("module asm") and not _SYMBOL_DIRECTIVE.fullmatch(line):
            self.gaps.append("assembly outside any function")
        elif (parts := _DEFINITION.fullmatch(line)) and self._replace(parts[1], parts[2]):
            return
        self.lines.append(line)

    def _replace(self, name: str, instruction: str) -> bool:
        """Write what takes an instruction's place, and say so; or at most what goes before it."""
        if found := _CARRYING.match(instruction):
            plain = self._emit(instruction)
            self._emit(f"xor {found[1]} {plain}, {self._zero(found[1], plain)}", name)
        elif found := _LANE_COMPARISON.match(instruction):
            operands = _variables([f"{found[1]} {each}" for each in _split(found[3])[:2]])
            lanes = int(found[2])
            self._spread(name, f"<{lanes} x i1>", self._emit(instruction), operands, lanes)
        elif found := _SELECT.match(instruction):
            # MemorySanitizer reports any marked operand of assembly.
            place = "".join(re.findall(r", !dbg !\d+", instruction))
            condition = self._emit(f"zext i1 {found[1]} to i8")
            self.lines.append(f'  call void asm sideeffect "", "r"(i8 {condition}){place}')
            return False
        elif found := _INTRINSIC.match(instruction):
            return self._intrinsic(name, instruction, *found.groups())
        elif found := _ASSEMBLY.match(instruction):
            return self._assembly(name, instruction, *found.groups())
        else:
            if re.match(r'(?:\w+ )?(?:callbr|call|invoke) [^@"]* asm ', instruction):
                self.gaps.append("inline assembly that jumps")
            return False
        return True

    def _intrinsic(
        self, name: str, instruction: str, type_: str, function: str, arguments: str
    ) -> bool:
        if _has_pointers(arguments):
            # It reports marked addresses, and then takes what is moved to be public.
            self.gaps.append(f"the memory that llvm.{function} moves")
            return False
        if type_ == "void":
            return False
        sources = _variables(_split(arguments))
        is_lanewise = _LANEWISE.fullmatch(function) and type_.startswith("<")
        lanes = max(_bits(type_) // 64, 1) if is_lanewise else 1
        self._spread(name, type_, self._emit(f"{instruction}, {_UNSEEN}"), sources, lanes)
        return True

    def _assembly(
        self, name: str, instruction: str, type_: str, code: str, constraints: str, listed: str
    ) -> bool:
        arguments = _split(listed)
        if not re.sub(r"#.*", "", code).strip():
            return self._barrier(name, type_, constraints, arguments)
        if _LEAVES_REGISTERS.search(code) or _has_pointers(f"{type_} {listed}") or not name:
            self.gaps.append("inline assembly that jumps or uses memory")
            return False
        plain = self._emit(f"{instruction}, {_UNSEEN}")
        self._spread(name, type_, plain, _variables(arguments), 1)
        return True

    def _barrier(self, name: str, type_: str, constraints: str, arguments: Sequence[str]) -> bool:
        """Each result of empty assembly is the argument that is tied to it."""
        if type_ == "void":
            return True
        listed = [each for each in constraints.split(",") if not each.startswith("~")]
        results = [i for i, each in enumerate(listed) if each.startswith("=") and "*" not in each]
        given = [each for i, each in enumerate(listed) if i not in results]
        tied = dict(zip(given, arguments, strict=True))
        if any(str(result) not in tied for result in results):
            self.gaps.append("empty assembly whose result comes from nowhere")
            return False
        values = []
        for result, field in zip(results, _fields(type_), strict=True):
            value = re.sub(rf"(?<= ){_ATTRIBUTES}", "", tied[str(result)])
            if re.fullmatch(r"i\d+", given_type := value.partition(" ")[0]):  # a bool comes as i1
                value = f"{field} {self._cast('zext', given_type, value.partition(' ')[2], field)}"
            values.append(value)
        self._define(name, type_, values)
        return True

    def _spread(
        self, name: str, type_: str, plain: str, sources: Sequence[tuple[str, str]], lanes: int
    ) -> None:
        """Define `name` as `plain`, with each lane marked if that lane of any source is."""
        values = []
        for index, field in enumerate(_fields(type_)):
            value = (
                plain if field == type_ else self._emit(f"extractvalue {type_} {plain}, {index}")
            )
            bits = _bits(field)
            view = _in_lanes(bits, lanes)
            value = self._cast("bitcast", field, value, view)
            for source_type, source in sources:
                # A lone count or mask bears on every lane.
                own_lanes = lanes if source_type.startswith("<") else 1
                zero = self._zero_of_size(source_type, source, own_lanes, bits)
                zero = self._cast("bitcast", _in_lanes(bits, own_lanes), zero, view)
                value = self._emit(f"xor {view} {value}, {zero}")
            values.append(f"{field} {self._cast('bitcast', view, value, field)}")
        self._define(name, type_, values)

    def _zero_of_size(self, type_: str, value: str, lanes: int, bits: int) -> str:
        view, wanted = _in_lanes(_bits(type_), lanes), _in_lanes(bits, lanes)
        zero = self._zero(view, self._cast("bitcast", type_, value, view))
        return self._cast("sext" if _bits(type_) < bits else "trunc", view, zero, wanted)

    def _zero(self, type_: str, value: str) -> str:
        return self._emit(f"shl {type_} zeroinitializer, {value}")

    def _define(self, name: str, type_: str, typed_values: Sequence[str]) -> None:
        if not type_.startswith("{"):
            self._emit(f"bitcast {typed_values[0]} to {type_}", name)
            return
        whole = "zeroinitializer"
        for index, value in enumerate(typed_values):
            is_last = index + 1 == len(typed_values)
            whole = self._emit(f"insertvalue {type_} {whole}, {value}, {index}", name * is_last)

    def _cast(self, how: str, type_: str, value: str, wanted: str) -> str:
        return value if type_ == wanted else self._emit(f"{how} {type_} {value} to {wanted}")

    def _emit(self, instruction: str, name: str = "") -> str:
        name = name or f"%followed.{next(self._numbers)}"
        self.lines.append(f"  {name} = {instruction}")
        return name
