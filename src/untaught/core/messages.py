"""Notes and errors as data: a template, its facts, and the options that it names. Each interface words them last."""

import json
from collections.abc import Callable, Iterable
from dataclasses import fields, is_dataclass, replace
from functools import partial
from typing import Any, Self

# From an option's Python name and a value, which may be empty, to the words for them.
Speller = Callable[[str, str], str]

_BY_KEY = ("roles", "weights", "names", "rate")  # the options whose value is KEY=VALUE
SEVERAL = "\x1f"  # between the values of an option that takes a list


def in_python(option: str, value: str) -> str:
    """An option as a keyword argument.

    >>> in_python("min_size", ""), in_python("dates", "dmy"), in_python("header", "0"), in_python("roles", "zip=text")
    ('min_size', 'dates="dmy"', 'header=0', 'roles={"zip": "text"}')
    """
    if not value:
        return option
    if option in _BY_KEY:
        key, _, value = value.rpartition("=")
        return f"{option}={{{_literal(key)}: {_literal(value)}}}"
    if SEVERAL in value:
        return f"{option}={json.dumps(value.split(SEVERAL), ensure_ascii=False)}"
    return f"{option}={_literal(value)}"


def _literal(value: str) -> str:
    return value if value.replace(".", "", 1).isdecimal() else f'"{value}"'


class Message(str):
    """A sentence that reads as Python users need it, and can be worded again for another interface.

    A placeholder that is no fact names an option, and its format is the option's value. Users' text belongs in the
    facts, never in the template. A kind of note that code must tell from the others is a subclass.

    >>> note = Message('"{column}" has {n:,} odd dates. Pass {dates:dmy}, or {ignore:{column}}.', column="day", n=1200)
    >>> print(note)
    "day" has 1,200 odd dates. Pass dates="dmy", or ignore="day".
    >>> print(note.worded(lambda option, value: f"--{option} {value}"))
    "day" has 1,200 odd dates. Pass --dates dmy, or --ignore day.

    An f-string or `str.join` keeps only the Python wording. To build on a message, make it a fact of another, add to
    it, or use `joined`.
    """

    template: str
    facts: dict[str, Any]

    def __new__(cls, template: str, /, **facts: Any) -> Self:
        message = super().__new__(cls, _filled(template, facts, in_python))
        message.template = template
        message.facts = facts
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.template,), self.facts

    def __add__(self, later: str) -> "Message":
        return joined((self, later), "")

    def __radd__(self, earlier: str) -> "Message":
        return joined((earlier, self), "")

    def worded(self, spell: Speller) -> str:
        """The sentence, with its options as `spell` gives them."""
        sentence = Worded(_filled(self.template, worded(self.facts, spell), spell))
        sentence.pieces = partial(self.pieces, spell)
        return sentence

    def pieces(self, spell: Speller = in_python) -> list[str]:
        """Plain words and options in turn, for a page that sets options apart.

        >>> Message("Pass {k:3} or more.").pieces()
        ['Pass ', 'k=3', ' or more.']
        """
        return self.worded(lambda option, value: f"\0{spell(option, value)}\0").split("\0")


class Worded(str):
    """A message in one interface's words, which still knows where its options are."""

    pieces: Callable[[], list[str]]


class Assumption(Message):
    """A guess that the result rests on, with the option that changes it. The summary and the report open with these."""

    def worded(self, spell: Speller) -> "Assumption":
        """Still an assumption, as it is worded before it is shown."""
        return Assumption("{sentence}", sentence=super().worded(spell))


class Example(Message):
    """Words that quote cells. Where no row may be shown, the fact `instead` takes their place, or else nothing."""


def joined(parts: Iterable[str], separator: str = " ") -> Message:
    """The parts that are not empty as one message."""
    facts = {f"part_{at}": part for at, part in enumerate(parts) if part}
    return Message(separator.join(f"{{{name}}}" for name in facts), **facts)


def worded(value: Any, spell: Speller) -> Any:
    """`value` with every message in it worded by `spell`, through dataclasses, tuples, lists and dictionaries."""
    return each_message(value, lambda message: message.worded(spell))


def without_examples(value: Any) -> Any:
    """`value` with no `Example` in any of its messages. This comes before they are worded.

    >>> without_examples(Message("One odd cell{example}.", example=Example(", such as {cell}", cell="555-0100")))
    'One odd cell.'
    """

    def without(message: Message) -> str:
        if isinstance(message, Example):
            return message.facts.get("instead", "")
        return type(message)(message.template, **without_examples(message.facts))

    return each_message(value, without)


def each_message(value: Any, change: Callable[[Message], str]) -> Any:
    """`value` with `change` of each message in its place."""
    if isinstance(value, str):
        return change(value) if isinstance(value, Message) else value
    if type(value) in (tuple, list):
        if set(map(type, value)) <= {str}:  # as a map's thousands of cells are
            return value
        return type(value)(each_message(item, change) for item in value)
    if type(value) is dict:
        return {key: each_message(item, change) for key, item in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        held = {each.name: getattr(value, each.name) for each in fields(value)}
        changed = {name: new for name, own in held.items() if (new := each_message(own, change)) is not own}
        return replace(value, **changed) if changed else value
    return value


class _Option:
    def __init__(self, spell: Callable[[str], str]) -> None:
        self._spell = spell

    def __format__(self, value: str) -> str:
        return self._spell(value)


class _Facts(dict[str, Any]):
    def __init__(self, facts: dict[str, Any], spell: Speller) -> None:
        super().__init__(facts)
        self._spell = spell

    def __missing__(self, option: str) -> _Option:
        return _Option(partial(self._spell, option))


def _filled(template: str, facts: dict[str, Any], spell: Speller) -> str:
    return template.format_map(_Facts(facts, spell))


def option(name: str) -> Message:
    """An option's name, for a check or a message that serves several options."""
    return Message(f"{{{name}}}")
