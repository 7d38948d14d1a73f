import pytest
from openpyxl import Workbook


@pytest.fixture
def save(tmp_path):
    """Write text, bytes, or a workbook given as {sheet: rows}, and return its path."""

    def write(content, name="input.csv", encoding="utf-8"):
        path = tmp_path / name
        if isinstance(content, dict):
            book = Workbook()
            for title, rows in content.items():
                sheet = book.create_sheet(title)
                for row in rows:
                    sheet.append(row)
            path = path.with_suffix(".xlsx")
            book.save(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write
