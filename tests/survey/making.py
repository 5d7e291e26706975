import io

import docx
import xlsxwriter


def camps(claim):
    return {camp.value: " ".join(camp.rollouts) for camp in claim.camps}


def workbook(cells, names=None, formats=None, **properties):
    """A formula is given with its result, as a pair. Its result may be "", for none."""
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        book.set_properties(properties)
        sheets = {}
        for place, content in cells.items():
            title, _, address = place.rpartition("!")
            title = title or "Plan"
            sheet = sheets[title] = sheets.get(title) or book.add_worksheet(title)
            style = book.add_format({"num_format": formats[place]}) if place in (formats or {}) else None
            if isinstance(content, tuple):
                sheet.write_formula(address, content[0], style, content[1])
            else:
                sheet.write(address, content, style)
        for name, formula in (names or {}).items():
            book.define_name(name, formula)
    return data.getvalue()


def document(*blocks, author="An agent"):
    """A block is a paragraph, or a table as a list of rows."""
    made = docx.Document()
    made.core_properties.author = author
    for block in blocks:
        if isinstance(block, str):
            made.add_paragraph(block)
            continue
        table = made.add_table(len(block), len(block[0]))
        for row, texts in zip(table.rows, block, strict=True):
            for cell, text in zip(row.cells, texts, strict=True):
                cell.text = text
    made.save(data := io.BytesIO())
    return data.getvalue()
