"""When an exact command refuses, this gives the sampled command that will work."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from higgle.solve.limits import NoExactAnswer


@contextmanager
def or_else(words: Sequence[object], **options: object) -> Iterator[None]:
    """`words` start that command. An option is a value, a list of them, or a flag's truth."""
    try:
        yield
    except NoExactAnswer as refusal:
        line = ["higgle", *map(str, words)]
        for name, given in options.items():
            for value in given if isinstance(given, list) else [given]:
                if value:
                    line += [f"--{name}"] if value is True else [f"--{name}", str(value)]
        advice = f"For a sampled answer with its error, run:\n  {shlex.join(line)}"
        raise NoExactAnswer(f"{refusal}\n{advice}") from refusal
