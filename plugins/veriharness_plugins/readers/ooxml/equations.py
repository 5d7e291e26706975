"""Office Math as one line of text. Joining its runs alone would turn a half into 12."""

from veriharness_plugins.readers.ooxml.markup import Element, is_true, local, value_at

LAYOUTS = {
    "sSup": "{e}^{sup}",
    "sSub": "{e}_{sub}",
    "sSubSup": "{e}_{sub}^{sup}",
    "sPre": "_{sub}^{sup} {e}",
    "limLow": "{e}_{lim}",
    "limUpp": "{e}^{lim}",
    "f": "{num}/{den}",
}
ARGUMENTS = ("e", "sub", "sup", "lim", "num", "den", "deg")


def equation_text(element: Element) -> str:
    name = local(element)
    if name == "t":
        return element.text or ""
    if name in ("del", "moveFrom"):
        return f"[deleted: {_joined(element)}]"
    if name in LAYOUTS or name in ("rad", "nary"):
        return _layout(element, name)
    if name == "d":
        inside = _joined(element, "{*}e", value_at(element, "{*}dPr/{*}sepChr", "|"))
        return (
            value_at(element, "{*}dPr/{*}begChr", "(") + inside + value_at(element, "{*}dPr/{*}endChr", ")")
        )
    if name == "m" and element.find("{*}mr") is not None:
        return "[" + "; ".join(_joined(row, "{*}e", ", ") for row in element.iterfind("{*}mr")) + "]"
    if name == "eqArr":
        return _joined(element, "{*}e", "; ")
    if name == "func":
        return f"{_joined(element, '{*}fName')} {_grouped(_joined(element, '{*}e'))}"
    if name in ("acc", "bar"):
        accent = "\u0305" if name == "bar" else value_at(element, "{*}accPr/{*}chr", "\u0302")
        return _grouped(_joined(element)) + accent
    return _joined(element)


def _layout(element: Element, name: str) -> str:
    parts = {argument: _grouped(_joined(element, "{*}" + argument)) for argument in ARGUMENTS}
    if name == "rad":
        hidden = is_true(value_at(element, "{*}radPr/{*}degHide"))
        return f"{parts['e']}^(1/{parts['deg']})" if parts["deg"] and not hidden else f"√{parts['e']}"
    if name == "nary":
        limits = "".join(mark + parts[key] for mark, key in (("_", "sub"), ("^", "sup")) if parts[key])
        return f"{value_at(element, '{*}naryPr/{*}chr', '∫')}{limits} {parts['e']}"
    text = LAYOUTS[name].format_map(parts)
    return f"({text})" if name == "f" else text


def _joined(element: Element, path: str = "*", separator: str = "") -> str:
    return separator.join(equation_text(child) for child in element.iterfind(path))


def _grouped(text: str) -> str:
    return text if len(text) <= 1 or text.isdigit() else f"({text})"
