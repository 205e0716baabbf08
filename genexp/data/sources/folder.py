"""One set of a user's own pictures."""

from pathlib import Path

from genexp.data.assembly import assemble, divide, picture_set
from genexp.data.dataset import Dataset
from genexp.data.io.decoding import decode
from genexp.data.io.image_options import Background, ImageOptions
from genexp.data.io.listing import existing, list_files
from genexp.data.labels.labelling import ClassFolders, Names, items_of
from genexp.data.labels.tables import label_by_table
from genexp.data.pictures import WHITE, Channels, Colours, Fit, Size
from genexp.data.sources.arrays import array_items
from genexp.data.spec import Field
from genexp.data.splits import Share
from genexp.errors import UserError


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
    test_files: str | None = None,
    held_out: Share = 0.1,
) -> Dataset:
    """A folder, a zip, or a .npy or .npz file. conf/data/folder.yaml explains the arguments."""
    path, look = existing(path), ImageOptions(size, channels, fit, background)
    if path.suffix.lower() in (".npy", ".npz") and path.is_file():
        if name_labels or test_files or class_folders is True:
            raise UserError(
                "An array has no file names or folders. In a .npz, name the labels y and the test set x_test."
            )
        items = array_items(path, look)
        if labels:
            items.labels = {}
            label_by_table(items, labels, path.name, attributes)
        if items.arrays["x"].ndim == 2:
            table, fields = divide(items, held_out)
            return assemble(
                "points", {"x": Field("points", items.arrays["x"].shape[1:]), **fields}, [table], [items]
            )
    else:
        listing = list_files(path, "picture")
        decoded = decode(listing, look.suited_to(listing.files, listing.notes).reader())
        items = items_of(
            decoded, listing.notes, path, labels, attributes, name_labels, class_folders, test_files
        )
        items.arrays["x"] = look.pixels(decoded)[0]
    return picture_set(
        items, colours=colours, held_out=held_out, background=background, fit=fit, source=path.resolve()
    )
