# Your own recordings.
_target_: genexp.data.audio
path: ???  # a folder or an archive
rate: null  # samples a second; by default the recordings' own, up to 16,000
window: 4096  # samples in an item
labels: null  # a table with a row for each file: CSV, Excel, JSON or Parquet
attributes: []  # the table's attributes to use; by default all that are classes
name_labels: []  # attributes for the parts of a name: [digit, speaker] for 7_jackson_32; _ passes one over
class_folders: auto  # true: sub-folders are classes, and files outside them are skipped; false: they are not
test_files: null  # a shell pattern for the test files' names; or a table of them, or of each file's split
held_out: 0.1  # the share for validation, and for testing, where no folder provides them
encoding: null  # of tables in text, such as cp1252 or gbk; by default UTF-8, or UTF-16 if the file says so
bins: null  # classes to cut a numeric attribute into; by default 5 for a continuous one; 0 never cuts
