"""CSV text as a spreadsheet would save it again."""

import csv
import io


def resave(text, change=lambda rows: rows, **dialect):
    output = io.StringIO()
    csv.writer(output, **dialect).writerows(change(list(csv.reader(io.StringIO(text)))))
    return output.getvalue()
