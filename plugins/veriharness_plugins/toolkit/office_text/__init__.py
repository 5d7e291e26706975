"""Edit the text of a docx or pptx file, and leave all else as it is."""
