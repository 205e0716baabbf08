"""Lightning as the engine's host."""

import logging
from contextlib import suppress
from importlib import import_module

from genexp.lazy import postponed

# Lightning needs two classes of torchmetrics, whose `__init__` takes as long as torch's. If a version
# is laid out otherwise, the next import of Lightning is the usual one.
with suppress(ImportError), postponed("torchmetrics") as _torchmetrics:
    vars(_torchmetrics).update(
        _logger=logging.getLogger("torchmetrics"),
        __version__=import_module("torchmetrics.__about__").__version__,
    )
    import_module("torchmetrics.utilities")  # first, since its modules import each other in a circle
    vars(_torchmetrics).update(
        Metric=import_module("torchmetrics.metric").Metric,
        MetricCollection=import_module("torchmetrics.collections").MetricCollection,
    )
    import_module("pytorch_lightning")
