"""Any text as LaTeX source that pdflatex sets with no package."""

from __future__ import annotations

import unicodedata

from .escaping import one_line

_ASCII = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After a row's \\, these three would be read as part of that command.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    **{character: "\\" + character for character in "&%$#_{}"},
}
_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho "
    "varsigma sigma tau upsilon varphi chi psi omega"
)
_CAPITALS = "A B Gamma Delta E Z H Theta I K Lambda M N Xi O Pi P - Sigma T Upsilon Phi X Psi Omega"
_SIGNS = {
    0x2264: "leq", 0x2265: "geq", 0x2260: "neq", 0x2248: "approx", 0x221E: "infty", 0x221A: "surd",
    0x2208: "in", 0x2192: "rightarrow", 0x2190: "leftarrow", 0x2211: "sum", 0x2212: "-",
    0x2202: "partial", 0x2207: "nabla", 0x2113: "ell", 0x2032: "prime", 0x223C: "sim",
    0x03F5: "epsilon", 0x03D5: "phi", 0x22C5: "cdot", 0x2016: "Vert", 0x2261: "equiv", 0xAB: "ll",
    0xBB: "gg",
}  # fmt: skip
_MATH = _SIGNS | dict(enumerate(_GREEK.split(), 0x3B1)) | dict(enumerate(_CAPITALS.split(), 0x391))
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
# What LaTeX's default fonts have: most of Latin-1, a few more letters, dashes and quotes.
_NATIVE = {*range(0xA0, 0x100), 0x131, 0x141, 0x142, 0x152, 0x153, 0x2013, 0x2014, 0x2026}
_NATIVE = _NATIVE - {0xD0, 0xDE, 0xF0, 0xFE} | {0x2018, 0x2019, 0x201C, 0x201D, 0x2020, 0x20AC}


def _character(character: str) -> str:
    if name := _MATH.get(ord(character)):
        return rf"\ensuremath{{{name if len(name) == 1 else chr(92) + name}}}"
    if character.isascii() or ord(character) in _NATIVE:
        return _ASCII.get(character, character)
    kind, parts = unicodedata.decomposition(character), unicodedata.normalize("NFKD", character)
    if parts == character:
        return f"{{[}}U+{ord(character):04X}{{]}}"
    if kind.startswith(("<super>", "<sub>")):
        return rf"\text{'super' if 'super' in kind else 'sub'}script{{{latex(parts)}}}"
    if len(parts) == 2 and parts[0].isascii() and parts[1] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1]]}{{{latex(parts[0])}}}"
    return "".join(map(_character, parts))


def latex(text: str) -> str:
    """Escape text for LaTeX. A character that no default font has becomes its code point."""
    return "".join(map(_character, unicodedata.normalize("NFC", one_line(text))))
