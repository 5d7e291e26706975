"""A chart part as text: its kinds, titles, series, and the values that were saved with it."""

from collections.abc import Iterator

from veriharness_plugins.readers.ooxml.drawings import drawing_text
from veriharness_plugins.readers.ooxml.markup import Element, local, value_at
from veriharness_plugins.readers.ooxml.package import Package

SOURCES = {"cat": "categories", "xVal": "x", "val": "values", "yVal": "y", "bubbleSize": "sizes"}


def chart_text(package: Package, part: str) -> str:
    """A first line such as `bar chart: Sales`, then a line for each axis title and series."""
    root = package.parse(part)
    kinds = [_kind(series) for series in root.iter("{*}ser", "{*}series")]
    title = _label(root.find("{*}chart/{*}title"))
    heading = f"{' and '.join(dict.fromkeys(kinds))} chart".strip()
    lines = [f"{heading}: {title}" if title else heading]
    for axis in root.iterfind("{*}chart/{*}plotArea/*"):
        lines += _axis(axis)
    for number, series in enumerate(root.iter("{*}ser", "{*}series"), 1):
        lines += _series(root, series, number)
    for shapes in package.related(part, "chartUserShapes"):
        if text := drawing_text(package.parse(shapes)):
            lines.append(f"text: {text}")
    return "\n".join(lines)


def _kind(series: Element) -> str:
    plot = series.getparent()
    return series.get("layoutId") or ("" if plot is None else local(plot).removesuffix("Chart"))


def _label(holder: Element | None) -> str:
    """A title or a series' name, whether typed in or taken from cells."""
    if holder is None:
        return ""
    saved = " ".join(value.text or "" for value in holder.iter("{*}v"))
    return (drawing_text(holder) or saved or holder.findtext(".//{*}f") or "").replace("\n", " ")


def _axis(axis: Element) -> Iterator[str]:
    bounds = [f"{end} {bound}" for end in ("min", "max") if (bound := value_at(axis, "{*}scaling/{*}" + end))]
    if said := [text for text in (_label(axis.find("{*}title")), *bounds) if text]:
        yield "axis: " + ", ".join(said)


def _series(root: Element, series: Element, number: int) -> Iterator[str]:
    sources = {
        word: found for tag, word in SOURCES.items() if (found := series.find("{*}" + tag)) is not None
    }
    # The newer kinds, such as waterfalls, keep their data apart from the series.
    for data in root.iterfind("{*}chartData/{*}data"):
        if data.get("id") == value_at(series, "{*}dataId"):
            sources |= {"categories" if local(d) == "strDim" else "values": d for d in data}
    ranges = [f"{word} {cells}" for word, source in sources.items() if (cells := source.findtext(".//{*}f"))]
    numbers = sources.get("values", sources.get("y"))
    if numbers is not None and (code := numbers.findtext(".//{*}formatCode") or "General") != "General":
        ranges.append(f"format {code}")
    columns = [_points(source) for source in sources.values()]
    indexes = sorted({index for column in columns for index in column})
    points = "; ".join(" = ".join(column.get(index, "(blank)") for column in columns) for index in indexes)
    name = _label(series.find("{*}tx")) or str(number)
    yield f"series {name}{' (' + ', '.join(ranges) + ')' if ranges else ''}: {points or 'no cached values'}"
    if labels := [text for label in series.iterfind(".//{*}dLbl/{*}tx") if (text := _label(label))]:
        yield "labels: " + "; ".join(labels)


def _points(source: Element) -> dict[int, str]:
    """Values by position. Categories of several levels are stored innermost first."""
    numeric = local(source) == "numDim" or any(True for _ in source.iter("{*}numCache", "{*}numLit"))
    points: dict[int, str] = {}
    for point in source.iter("{*}pt"):
        index = int(point.get("idx", "0"))
        text = point.findtext("{*}v") or (point.text or "").strip()
        text = _shortest(text) if numeric else text
        points[index] = f"{text} / {points[index]}" if index in points else text
    return points


def _shortest(number: str) -> str:
    try:
        return repr(float(number)).removesuffix(".0")
    except ValueError:
        return number
