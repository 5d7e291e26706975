"""Formats let a name occur twice, and locators must not."""

from collections import Counter


class UniqueNames:
    """Gives `name` the first time, then `name#2`, `name#3`."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def __call__(self, name: str) -> str:
        unique = name
        while self._uses[unique]:
            self._uses[name] += 1
            unique = f"{name}#{self._uses[name]}"
        self._uses[unique] = 1
        return unique
