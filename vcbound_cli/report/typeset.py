"""Tables for documents, in Markdown and LaTeX. A caveat stays with its number."""

from __future__ import annotations

import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from tabulate import tabulate

from ..numerics.columns import map_texts
from ..rows.columns import TEXT_KINDS, R
from .escaping import markdown, one_line, paragraph
from .writers import Caveat, Sheet, Style

# Any text becomes LaTeX source that pdflatex sets with no package.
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
_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_ACCENTS = dict(zip(_COMBINING, "`'^~=u.\"rHvc", strict=True))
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


class Markup(NamedTuple):
    layout: str  # Of tabulate.
    escape: Callable[[str], str]
    bold: str
    marks: tuple[str, ...]  # For each `Caveat` in turn.
    after_number: str = "{}"  # A mark that takes no room keeps the digits in line.


MARKDOWN = Markup("pipe", markdown, "**{}**", ("\N{DAGGER}", "\N{DOUBLE DAGGER}", "!", "n/a:"))
_LATEX_MARKS = (r"$^\dagger$", r"$^\ddagger$", "!", "n/a:")
_LATEX = Markup("latex_raw", latex, r"\textbf{{{}}}", _LATEX_MARKS, r"\rlap{{{}}}")
_NARROWEST_NOTE = 60  # Characters in a line below a LaTeX table.


def typeset(markup: Markup, sheet: Sheet[R]) -> tuple[list[str], list[str]]:
    """Return the lines of a table as `tabulate` writes them, and the legend of its marks."""
    marks, found = dict(zip(Caveat, markup.marks, strict=True)), set()
    titles = {column: markup.escape(column.title) for column in sheet.columns}
    texts = {column: column.cells(sheet.rows, sheet.digits, pad=True) for column in titles}
    texts |= {c: map_texts(texts[c], markup.escape) for c in titles if c.kind in TEXT_KINDS}
    for column, best in sheet.best.items():
        for i in np.flatnonzero(best).tolist():
            texts[column][i] = markup.bold.format(texts[column][i])
    for column, caveat, cells in sheet.caveats:
        mark = markup.after_number.format(marks[caveat]) if column.is_number else marks[caveat]
        if cells is None:
            titles[column] += mark
        for i in () if cells is None else np.flatnonzero(cells).tolist():
            texts[column][i] = "n/a" if caveat is Caveat.NOT_APPLICABLE else texts[column][i] + mark
        if cells is None or cells.any():
            found.add(caveat)
    body, header = list(zip(*texts.values(), strict=True)), list(titles.values())
    sides = ["right" if column.is_number else "left" for column in texts]
    table = tabulate(body, header, markup.layout, disable_numparse=True, colalign=sides)
    return table.split("\n"), [f"{marks[c]} {c.value}" for c in Caveat if c in found]


def markdown_table(sheets: Iterable[Sheet[R]], style: Style) -> Iterator[str]:
    """Write a table for each sheet, between its sentences."""
    for number, sheet in enumerate(sheets):
        lines, legend = typeset(MARKDOWN, sheet)
        parts = [f"**{markdown(style.title.strip())}**"] if style.title else []
        if style.header:
            parts += [*map(paragraph, sheet.above), "\n".join(lines), *legend]
            parts += map(paragraph, sheet.below)
        else:
            parts += ["\n".join(lines[2:]), *legend]
        yield ("\n" if number else "") + "\n\n".join(parts) + "\n"


def _wrapped(texts: Iterable[str], width: int) -> list[str]:
    return [latex(line) for text in texts for line in textwrap.wrap(text, width)]


def latex_table(sheets: Iterable[Sheet[R]], style: Style) -> Iterator[str]:
    """Write a `tabular` for each sheet. The sentences are rows of it, so it can go anywhere."""
    rules = (r"\toprule", r"\midrule", r"\bottomrule")
    top, middle, bottom = rules if style.booktabs else (r"\hline",) * 3
    for sheet in sheets:
        (begin, _, titles, _, *body, _, end), legend = typeset(_LATEX, sheet)
        across = rf"\multicolumn{{{len(sheet.columns)}}}"
        lines = [begin, rf"{across}{{c}}{{{latex(style.title)}}} \\"] if style.title else [begin]
        lines += [top, titles, middle] if style.header else [top]
        if style.header:
            width = max(_NARROWEST_NOTE, 9 * len(sheet.columns))
            legend = [*_wrapped(sheet.above, width), *legend, *_wrapped(sheet.below, width)]
        notes = (rf"{across}{{l}}{{\footnotesize {line}}} \\" for line in legend)
        yield "\n".join([*lines, *body, bottom, *notes, end]) + "\n"
