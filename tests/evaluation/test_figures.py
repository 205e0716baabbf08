from functools import partial

import numpy as np
from PIL import Image

from genexp.evaluation import report
from genexp.evaluation.animation import animate
from genexp.evaluation.captions import captioned
from genexp.models import Supervised
from genexp.networks import Mlp
from tests.evaluation.test_registry import context_of, pictures
from tests.support import QUICK


def test_a_conditional_grid_names_its_columns_and_rows():
    sheet = np.array(
        report.figures(context_of(partial(Supervised, network=Mlp([8], [8])), pictures()))["samples"]
    )
    side = 2 * 10 + 2
    above, before, corner = sheet[:-side, -side:], sheet[-side:, :-side], sheet[:-side, :-side]
    assert above.min() < 100 and before.min() < 100 and corner.min() == 255


def test_a_caption_leaves_the_picture_as_it_is():
    picture = Image.new("RGBA", (80, 8), (1, 2, 3, 4))
    cells = captioned([picture] * 3, ["one", "女猫 $x$\n\udcff", ""])
    assert len({cell.size for cell in cells}) == 1 and len({cell.tobytes() for cell in cells}) == 3
    assert all(cell.crop((0, 0, 80, 8)).tobytes() == picture.tobytes() for cell in cells)


def test_a_run_has_an_animation_with_a_frame_for_each_step_that_was_drawn(train):
    run = train(*QUICK, "trainer.max_steps=3", "trainer.val_check_interval=1")
    assert Image.open(run / "samples" / "training.gif").n_frames == 3
    (run / "samples" / "samples" / "00000002.png").write_bytes(b"cut")
    assert Image.open(animate(run / "samples")).n_frames == 2
