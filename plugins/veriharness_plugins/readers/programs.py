"""The optional programs, as `veriharness doctor` describes one that is missing."""

LIBREOFFICE = {
    "soffice": "Install LibreOffice (Debian: libreoffice-calc, -writer and -impress) to read doc, ppt and old "
    "workbooks whole, to picture pages and sheets, and for the best recalculation."
}
TESSERACT = {"tesseract": "Install tesseract (Debian: tesseract-ocr) to read scans and the text in images."}
