"""Open a built-in data set, a file or pasted text."""

from dtlearn.files.inference.dataset_inference import interpret_table
from dtlearn.files.readers.read_options import DEFAULT_READ_OPTIONS, ReadOptions
from dtlearn.files.sources import Source, read_table
from dtlearn.files.tables.row_cleanup import ReadRequest
from dtlearn.model.dataset import Dataset
from dtlearn.model.progress import ProgressCallback, ignore_progress, scale_progress


def load_dataset(
    source: Source, read_options: ReadOptions = DEFAULT_READ_OPTIONS, progress: ProgressCallback | None = None
) -> Dataset:
    """Load `source`. `progress` receives the fraction done, and can cancel by raising an exception."""
    progress = progress or ignore_progress
    table = read_table(source, ReadRequest(read_options, scale_progress(progress, 0, 0.5)))
    return interpret_table(table, read_options, scale_progress(progress, 0.5, 1)).data
