"""Where the shipped protocols, skills, schemas and example are."""

from pathlib import Path


def data_path(*parts: str) -> Path:
    """A path under `data/` in an installed wheel, or under the root of a checkout."""
    package = Path(__file__).resolve().parent
    installed = package / "data"
    return (installed if installed.is_dir() else package.parent).joinpath(*parts)
