# Your own pictures or points.
_target_: genexp.data.folder
path: ???  # a folder, a zip or tar archive, a .npy or .npz file, or a table
size: null  # a side, or [height, width]; by default 64, or the pictures' own if they share one up to 128
channels: null  # 1, 3, or 4 to keep transparency; by default 1 if every picture is grey, else 3
fit: crop  # crop the centre to the shape of `size`, or pad with the background
background: white  # what shows through transparency: a name, #rrggbb or [r, g, b]
colours: null  # reduce the pictures to a palette of this many colours
labels: null  # a table with a row for each file: CSV, Excel, JSON or Parquet
attributes: []  # the table's attributes to use; by default all that are classes
name_labels: []  # attributes for the parts of a name: [digit, speaker] for 7_jackson_32; _ passes one over
class_folders: auto  # true: sub-folders are classes, and files outside them are skipped; false: they are not
test_files: null  # a shell pattern for the test files' names; or a table of them, or of each file's split
held_out: 0.1  # the share for validation, and for testing, where no folder provides them
encoding: null  # of tables in text, such as cp1252 or gbk; by default UTF-8, or UTF-16 if the file says so
bins: null  # classes to cut a numeric attribute into; by default 5 for a continuous one; 0 never cuts
columns: []  # of a table of points: the coordinates; by default the numbers that are not ids or classes
kind: ${kind}  # points or pictures settles what the rows of an array or a table are
range: null  # [lowest, highest] value that a model sees; by default the whole set's, for deep pictures
mask: null  # true resizes without mixing values; by default true for pictures of a few flat regions
bands: []  # which 1, 3 or 4 of a file's bands to use, from 0; by default all
pages: []  # which of a TIFF's pages to use, from 0; by default all, each as an item
