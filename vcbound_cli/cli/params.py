"""The values of a command's options, in the forms that the library takes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, BinaryIO, TypeVar

from ..bounds.question import Request
from ..errors import FieldError, quote
from ..inputs.case import FIELDS, QUANTITIES
from ..inputs.quantities import refuse_confidence
from ..inputs.sources import Grid
from ..remarks import Note, Remarks
from . import options as opt
from .messages import note, option_name
from .option_types import InputFile, Option

T = TypeVar("T")


def _typed_spellings(options: Iterable[Option[Any]], arguments: Sequence[str]) -> dict[str, str]:
    """Return the flag that the user typed for each option, under every name that the option has."""
    # A value may be joined to its flag, as in -e0.1 or --k=2.
    words = {word.partition("=")[0] if word[:2] == "--" else word[:2] for word in arguments}
    spellings: dict[str, str] = {}
    for option in options:
        for flag in words.intersection(option.opts):
            names = (option.name, *(other.lstrip("-").replace("-", "_") for other in option.opts))
            spellings |= dict.fromkeys(names, flag)
    return spellings


class Params:
    """Look a value up by its option: `params[LABEL]`. One that the command lacks is not given.

    `arguments` are the words of the command line, as they were typed.
    """

    def __init__(
        self, given: Mapping[Option[Any], tuple[str, ...]], arguments: Sequence[str]
    ) -> None:
        self._texts = {option.name: texts for option, texts in given.items()}
        self.arguments, self.remarks = arguments, Remarks(lambda x: note(self.describe(x)))
        self._spellings = _typed_spellings(given, arguments)
        self.input_files = [option for option in given if isinstance(option, InputFile)]
        self.digests: dict[str, Any] = {}  # The SHA-256 of each file read, for a certificate.
        self.opener: Callable[[str], BinaryIO] | None = None  # `verify` sets it: see `Reading`.
        self._given = given

    def reconcile(self) -> None:
        """Settle the options that were given twice, and refuse a confidence given as epsilon."""
        for option, texts in self._given.items():
            if not option.repeats and len(set(texts)) > 1:
                self._settle_repeats(option, texts)
        self._take_delta_as_epsilon()
        epsilon = self[opt.EPSILON]
        if epsilon is not None and not FIELDS["epsilon"].is_list(epsilon):
            refuse_confidence(QUANTITIES["epsilon"].parse(epsilon))

    def _settle_repeats(self, option: Option[Any], texts: tuple[str, ...]) -> None:
        """Let a later value override an input of the case, or a choice of output.

        Any other option, such as a second file or a second column of clusters, may be meant to
        count as well. A bound that ignored it could be false.
        """
        if option.name in FIELDS or option.topic in (opt.SHOWING, opt.PAPER):
            rule = f"is given more than once, and the last value, {quote(texts[-1])}, is used"
            self.remarks.note(FieldError(option.name, None, rule))
        elif len({option.read((text,)) for text in texts}) > 1:
            values = " and ".join(map(quote, dict.fromkeys(texts)))
            raise FieldError(option.name, None, f"takes one value, and has {values}; give it once")

    def _take_delta_as_epsilon(self) -> None:
        epsilon, delta = self[opt.EPSILON], self[opt.DELTA]
        if delta is None:
            return
        if epsilon is None:
            self._texts[opt.EPSILON.name], self._spellings["epsilon"] = (delta,), "--delta"
            return
        axes = [FIELDS["epsilon"].axis(text) for text in (epsilon, delta)]
        if len({(axis.size, axis.log, *axis.ends()) for axis in axes}) > 1:
            rule = (
                "differs from {epsilon}, and both name the probability of failure; give only one. "
                "For the accuracy that some texts call epsilon, see vcbound plan --gap"
            )
            raise FieldError("delta", delta, rule)

    def _option_name(self, field: str) -> str:
        usual, typed = option_name(field), self._spellings.get(field)
        return usual if typed is None or typed in usual.split("/") else typed

    def describe(self, remark: Note) -> str:
        """Return an error or a note as text, with each option spelled as the user typed it."""
        return remark.naming(self._option_name) if isinstance(remark, FieldError) else str(remark)

    def __contains__(self, option: Option[Any]) -> bool:
        return option.name in self._texts

    def __getitem__(self, option: Option[T]) -> T:
        return option.read(self._texts.get(option.name, ()))

    def every(self, option: Option[Any]) -> list[str]:
        """Return the different texts that an option was given, in order."""
        return list(dict.fromkeys(self._texts.get(option.name, ())))

    def set_default(self, option: Option[Any], text: str) -> None:
        """Act as if the user had given this option, unless they did."""
        self._texts.setdefault(option.name, (text,))

    def need(self, option: Option[T | None], remedy: str) -> T:
        """Return the value of an option that must be given."""
        if (value := self[option]) is None:
            raise FieldError(option.name, None, f"missing; {remedy}")
        return value

    def refuse(self, options: Iterable[Option[Any]], rule: str) -> None:
        """Raise an error with this rule if any of the options is given."""
        for option in options:
            if option in self:
                raise FieldError(option.name, None, rule)

    def grid(self, *, lists: bool) -> Grid:
        """Return the inputs of the cases. Without `lists`, each input must be one number."""
        axes = {}
        for name, field in FIELDS.items():
            if field.role == "setting" or name not in self._texts:
                continue
            text = self._texts[name][-1]
            if field.is_list(text) and not lists:
                rule = "takes one number, with a decimal point; for lists and ranges use vcbound "
                raise FieldError(name, text, rule + "sweep")
            axes[name] = field.axis(text)
        return Grid(axes)

    def one_case(self) -> dict[str, object]:
        """Return the inputs that were given, each a single value."""
        return {name: axis.values() for name, axis in self.grid(lists=False).axes.items()}

    def request(self) -> Request:
        """Return which methods the options ask for, and how."""
        if self[opt.CLAIM]:
            self.refuse([opt.BEST], "conflicts with {claim}, which pays for its pick")
        # A certificate states the claim. So does a bare number, unless the user chose its source.
        is_bare = self[opt.FORMAT] == "value" and opt.METHOD not in self and not self[opt.BEST]
        is_claim = self[opt.CLAIM] or self[opt.FORMAT] == "report" or is_bare
        return Request(
            self[opt.METHOD],
            self[opt.FAMILY],
            self[opt.SIDE],
            clip=not self[opt.NO_CLIP],
            best=self[opt.BEST] and not is_claim,
            claim=is_claim,
            shells=self[opt.SHELLS],
            base=self[opt.BASE],
        )
