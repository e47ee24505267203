"""Make a command of a function, which gets its options in the forms that the jobs take."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, BinaryIO, TypeVar

import click

from ..bounds.question import Request
from ..errors import FieldError, InputError, quote
from ..inputs.case import FIELDS, QUANTITIES
from ..inputs.quantities import refuse_confidence
from ..inputs.sources import Grid
from ..remarks import Note, Remarks
from . import options as opt
from .messages import note
from .options import InputFile, Option

T = TypeVar("T")
_TWO_EPSILONS = (
    "differs from {epsilon}, and both name the probability of failure; give only one. For the "
    "accuracy that some texts call epsilon, see vcbound plan --gap"
)


class Params:
    """Look a value up by its option: `params[LABEL]`. One that the command lacks is not given.

    `arguments` are the words of the command line, as they were typed.
    """

    def __init__(
        self, given: Mapping[Option[Any], tuple[str, ...]], arguments: Sequence[str]
    ) -> None:
        self._texts = {option.name: texts for option, texts in given.items()}
        self.arguments, self.remarks = arguments, Remarks(lambda x: note(self.describe(x)))
        self.input_files = [option for option in given if isinstance(option, InputFile)]
        self.digests: dict[str, Any] = {}  # The SHA-256 of each file read, for a certificate.
        self.opener: Callable[[str], BinaryIO] | None = None  # `verify` sets it: see `Reading`.
        self._given = given
        # The flag that the user typed for each option, under every name that the option has.
        # A value may be joined to its flag, as in -e0.1 or --k=2.
        self._spellings: dict[str, str] = {}
        words = {word.partition("=")[0] if word[:2] == "--" else word[:2] for word in arguments}
        for option in given:
            names = (option.name, *(flag.lstrip("-").replace("-", "_") for flag in option.opts))
            for flag in words.intersection(option.opts):
                self._spellings |= dict.fromkeys(names, flag)

    def reconcile(self) -> None:
        """Settle the options that were given twice, and refuse a confidence given as epsilon.

        A later value overrides an input of the case, or a choice of output. Any other option, such
        as a second file or a second column of clusters, may be meant to count as well. A bound that
        ignored it could be false.
        """
        for option, texts in self._given.items():
            if option.repeats or len(set(texts)) < 2:
                continue
            if option.name in FIELDS or option.topic in (opt.SHOWING, opt.PAPER):
                rule = f"is given more than once, and the last value, {quote(texts[-1])}, is used"
                self.remarks.note(FieldError(option.name, None, rule))
            elif len({option.read((text,)) for text in texts}) > 1:
                values = " and ".join(map(quote, dict.fromkeys(texts)))
                rule = f"takes one value, and has {values}; give it once"
                raise FieldError(option.name, None, rule)
        epsilon, delta = self[opt.EPSILON], self[opt.DELTA]
        if epsilon is not None and delta is not None:
            axes = map(FIELDS["epsilon"].axis, (epsilon, delta))
            if len({(axis.size, axis.log, *axis.ends()) for axis in axes}) > 1:
                raise FieldError("delta", delta, _TWO_EPSILONS)
        elif delta is not None:
            epsilon, self._texts["epsilon"], self._spellings["epsilon"] = delta, (delta,), "--delta"
        if epsilon is not None and not FIELDS["epsilon"].is_list(epsilon):
            refuse_confidence(QUANTITIES["epsilon"].parse(epsilon))

    def _option_name(self, field: str) -> str:
        """Return an option by its short flag and its long one, or by the alias that was typed."""
        flags = FIELDS[field].flags if field in FIELDS else ["--" + field.replace("_", "-")]
        usual = ["-o", "--output"] if field == "output" else [flags[0], *flags[1:][-1:]]
        typed = self._spellings.get(field, usual[0])
        return "/".join(usual) if typed in usual else typed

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


class Command(click.Command):
    """A command, whose `function` does the work once the options are parsed."""

    function: Callable[..., None]
    common: Sequence[str]  # The flags that --help lists, in order.

    def invoke(self, ctx: click.Context) -> None:
        params = Params(self.take_given(ctx.params), ctx.obj or ())
        try:
            params.reconcile()
            self.function(params, **ctx.params)
        except FieldError as error:
            raise InputError(params.describe(error)) from None

    def take_given(self, values: dict[str, Any]) -> dict[Option[Any], tuple[str, ...]]:
        """Remove the options from click's values. Return the texts of those that were given."""
        texts = {p: values.pop(p.name) for p in self.params if isinstance(p, Option)}
        return {option: ("yes",) if x is True else x for option, x in texts.items() if x}

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Hand click the long flag for each short one, such as --samples for -N.

        Click searches for a misspelt long flag before it accepts a short one, which takes longer
        than most bounds do.
        """
        options = (p for p in self.params if isinstance(p, Option) and not p.is_flag)
        long_flags = {flag: max(option.opts, key=len) for option in options for flag in option.opts}
        words, i = list(args), 0
        while i < len(words) - 1 and words[i] != "--":
            takes_value = words[i] in long_flags
            words[i] = long_flags.get(words[i], words[i])
            i += 1 + takes_value
        ctx.meta["help-all"] = "--help-all" in words
        return super().parse_args(ctx, words)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the common options, or for --help-all every option by its topic."""
        options = [option for option in self.get_params(ctx) if isinstance(option, click.Option)]
        by_flag = {flag: option for option in options for flag in option.opts}
        sections = {"Common options": [by_flag[flag] for flag in (*self.common, "--help-all")]}
        if ctx.meta.get("help-all"):
            topics = {option: getattr(option, "topic", opt.HELP) for option in options}
            sections = {topic: [x for x in options if topics[x] == topic] for topic in opt.TOPICS}
        for title, own in sections.items():
            if records := [record for x in own if (record := x.get_help_record(ctx))]:
                with formatter.section(title):
                    formatter.write_dl(records, col_max=22)


def command(
    short_help: str, *groups: Sequence[click.Parameter], common: str
) -> Callable[[Callable[..., None]], click.Command]:
    """The function gets the options as `Params`, and any positional arguments as keywords.

    `groups` hold its parameters. `common` has the flags that most users need, which --help lists.
    """

    def decorate(function: Callable[..., None]) -> click.Command:
        params = [parameter for group in groups for parameter in group]
        made = Command(function.__name__.replace("_", "-"), params=params, short_help=short_help)
        made.function, made.help, made.common = function, inspect.getdoc(function), common.split()
        return click.help_option("--help-all", help="Show every option.")(made)

    return decorate
