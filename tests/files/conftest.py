import pytest

from dtlearn.api.functions import load


@pytest.fixture
def write_file(tmp_path):
    def write_content(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write_content


@pytest.fixture
def load_content(write_file):
    return lambda content, name="table.csv", **options: load(write_file(content, name), **options)


@pytest.fixture
def decode_columns():
    """Each column's cells as the user sees them: numbers, texts, and None for missing."""

    def decode_cell(attribute, value):
        if value != value:
            return None
        return value if attribute.is_numeric and not attribute.is_date else attribute.format_value(value)

    return lambda data: {
        c.name: [decode_cell(c.attribute, value) for value in c.encoded.tolist()] for c in data.columns
    }
