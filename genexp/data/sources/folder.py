"""One set of a user's own pictures or points."""

from pathlib import Path

from genexp.data.assembly import picture_set, point_set
from genexp.data.dataset import Dataset
from genexp.data.io.image_options import Background, ImageOptions, Numbers, Range
from genexp.data.io.listing import existing, list_files
from genexp.data.io.tables import Encoding
from genexp.data.labels.attributes import Bins
from genexp.data.labels.labelling import ClassFolders, LabelOptions, Names, TestFiles
from genexp.data.pictures import WHITE, Channels, Colours, Fit, Size
from genexp.data.sources.arrays import Kind, array_items, is_array, is_table
from genexp.data.sources.pictures import picture_items
from genexp.data.splits import Share
from genexp.unused import no_effect


def folder(
    path: Path,
    size: Size | None = None,
    channels: Channels | None = None,
    fit: Fit = "crop",
    background: Background = WHITE,
    colours: Colours | None = None,
    labels: Path | None = None,
    attributes: Names = (),
    name_labels: Names = (),
    class_folders: ClassFolders = "auto",
    test_files: TestFiles | None = None,
    held_out: Share = 0.1,
    encoding: Encoding | None = None,
    bins: Bins | None = None,
    columns: Names = (),
    range: Range | None = None,
    mask: bool | None = None,
    bands: Numbers = (),
    pages: Numbers = (),
    kind: Kind = "auto",
) -> Dataset:
    """A folder, an archive, an array or a table. conf/data/folder.yaml explains the arguments."""
    path = existing(path)
    options = ImageOptions(size, channels, fit, background, range, mask, tuple(bands), tuple(pages))
    labelling = LabelOptions(labels, attributes, name_labels, class_folders, test_files, encoding, bins)
    if columns and not is_table(path):
        no_effect("data.columns", "data.path is not a table")
    if is_array(path) or is_table(path):
        items = array_items(path, options, labelling, kind, columns)
    else:
        if kind == "points":
            no_effect("kind", "points come from an array or a table, and data.path holds picture files")
        listing = list_files(path, "picture")
        items = picture_items(listing, {"x": options.suited_to(listing.files, listing.notes)}, labelling)
    if len(items.arrays["x"].shape) == 2:
        if colours:
            no_effect("data.colours", "this data is points")
        return point_set(items, held_out)
    return picture_set(
        items, colours=colours, held_out=held_out, background=background, fit=fit, source=path.resolve()
    )
