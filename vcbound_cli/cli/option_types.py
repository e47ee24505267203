"""The types of option. An option's declaration says what type its value has in the code."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Generic, TypeVar

import click

from ..inputs.quantities import Quantity

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

T = TypeVar("T")
Completer = Callable[[str, str], dict[str, str]]  # Takes the option's name and what is typed.

FILE = click.Path(allow_dash=True, readable=False)  # For completion; the readers check it.


def as_click_completer(
    complete: Completer,
) -> Callable[[click.Context, click.Parameter, str], list[CompletionItem]]:
    def offer(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
        from click.shell_completion import CompletionItem

        words = complete(param.name or "", typed).items()
        return [CompletionItem(word, help=text or None) for word, text in words]

    return offer


class Option(click.Option, Generic[T]):
    """An option whose value is a T. `topic` is its section of the help.

    `flags` are separated by spaces, and may end in the name by which messages know the option.
    """

    name: str
    repeats = False  # Whether every occurrence counts. Otherwise see `Params.reconcile`.

    def __init__(
        self,
        topic: str,
        flags: str,
        metavar: str,
        help: str,
        *,
        choices: Sequence[str] = (),
        default: str | None = None,
        complete: Completer | None = None,
    ) -> None:
        self.topic = topic
        super().__init__(
            flags.split(),
            metavar=metavar or None,
            type=click.Choice(list(choices)) if choices else FILE if metavar == "FILE" else str,
            help=help,
            multiple=True,  # So that we see an option that is given twice.
            default=() if default is None else (default,),
            show_default=default is not None,
            shell_complete=complete and as_click_completer(complete),
        )

    def read(self, texts: tuple[str, ...]) -> T:
        """Return the value, given the text of each occurrence of the option."""
        raise NotImplementedError


class Flag(Option[bool]):
    def __init__(self, topic: str, flags: str, help: str) -> None:
        self.topic = topic
        click.Option.__init__(self, flags.split(), is_flag=True, help=help)

    def read(self, texts: tuple[str, ...]) -> bool:
        return bool(texts)


class Text(Option[str | None]):
    def read(self, texts: tuple[str, ...]) -> str | None:
        return texts[-1] if texts else None


class Texts(Option[tuple[str, ...]]):
    """An option that may be repeated."""

    repeats = True

    def read(self, texts: tuple[str, ...]) -> tuple[str, ...]:
        return texts


class Names(Option[list[str]]):
    """An option that may be repeated, and takes comma-separated lists."""

    repeats = True

    def read(self, texts: tuple[str, ...]) -> list[str]:
        return [item.strip() for text in texts for item in text.split(",")]


class InputFile(Text):
    """A file that the command reads. No output may replace it."""

    def __init__(self, topic: str, flags: str, help: str) -> None:
        super().__init__(topic, flags, "FILE", help)


class InputFiles(InputFile):
    """An option that may name several files, which `Params.every` gives."""

    repeats = True


class _Numeric(Option[T]):
    def __init__(
        self, topic: str, flags: str, metavar: str, help: str, quantity: Quantity, default: str = ""
    ) -> None:
        super().__init__(topic, flags, metavar, help, default=default or None)
        self.quantity = quantity._replace(name=self.name)


class Number(_Numeric[float | None]):
    def read(self, texts: tuple[str, ...]) -> float | None:
        return self.quantity.parse(texts[-1]) if texts else None


class Count(_Numeric[int | None]):
    def read(self, texts: tuple[str, ...]) -> int | None:
        return self.quantity.parse(texts[-1]) if texts else None
