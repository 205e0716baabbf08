"""Several processes, each with the whole model."""

import atexit
from datetime import timedelta

import torch.distributed as dist
from pytorch_lightning.plugins.environments import TorchElasticEnvironment
from pytorch_lightning.strategies import DDPStrategy

TIMEOUT_SECONDS = 1800


class UpdatewiseDDP(DDPStrategy):
    """Lightning's DDP without torch's wrapper: each update averages its own gradients.

    The wrapper would search the graph for unused parameters, send every network's gradients at every
    update, and overwrite each rank's buffers with rank 0's.
    """

    def __init__(self, timeout: float | None) -> None:
        waiting = timedelta(seconds=timeout or TIMEOUT_SECONDS)
        super().__init__(
            cluster_environment=TorchElasticEnvironment(),
            # Torch for Windows has no NCCL, which Lightning would ask for.
            process_group_backend=None if dist.is_nccl_available() else "gloo",
            timeout=waiting,
        )

    def setup_distributed(self) -> None:
        super().setup_distributed()
        # Lightning does this for NCCL only. A gloo thread that outlives the interpreter aborts the process.
        atexit.register(_close_process_group)

    def configure_ddp(self) -> None:
        assert self.model is not None
        for parameter in self.model.parameters():
            shared = parameter.detach().contiguous()
            dist.broadcast(shared, src=0)
            parameter.detach().copy_(shared)


def _close_process_group() -> None:
    if dist.is_initialized():
        dist.destroy_process_group()
