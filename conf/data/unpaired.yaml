# Two sets of your own pictures. Give either path, or a and b.
_target_: genexp.data.unpaired
path: null  # a folder or an archive with trainA, trainB and perhaps testA, testB; or with any two folders
a: null  # a folder or an archive for each domain
b: null
size: null  # a side, or [height, width]; by default 64, or the pictures' own if they share one up to 128
channels: null  # 1, 3, or 4 to keep transparency; by default 1 if every picture is grey, else 3
fit: crop  # crop the centre to the shape of `size`, or pad with the background
background: white  # what shows through transparency: a name, #rrggbb or [r, g, b]
colours: null  # reduce the pictures to a palette of this many colours
held_out: 0.1  # the share for validation, and for testing, where no folder provides them
# These four, and channels, may differ between the domains: data.range={b:[0,4000]}
range: null  # [lowest, highest] value that a model sees; by default the whole set's, for deep pictures
mask: null  # true resizes without mixing values; by default true for pictures of a few flat regions
bands: null  # which 1, 3 or 4 of a file's bands to use, from 0; by default all
pages: null  # which of a TIFF's pages to use, from 0; by default all, each as an item
