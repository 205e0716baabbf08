# Pictures in a palette.
_target_: genexp.data.palette
path: ???  # a folder with pixel_color.txt and colormap.txt, or anything that data=folder reads
colours: null  # cluster this many colours; by default colormap.txt's own, or else 167
size: null  # a side, or [height, width]; by default 64, or the pictures' own if they share one up to 128
fit: crop  # crop the centre to the shape of `size`, or pad with the background
background: white  # what shows through transparency: a name, #rrggbb or [r, g, b]
labels: null  # a table with a row for each file: CSV, Excel, JSON or Parquet
attributes: []  # the table's attributes to use; by default all that are classes
held_out: 0.1  # the share for validation, and for testing, where no folder provides them
encoding: null  # of tables in text, such as cp1252 or gbk; by default UTF-8, or UTF-16 if the file says so
bins: null  # classes to cut a numeric attribute into; by default 5 for a continuous one; 0 never cuts
