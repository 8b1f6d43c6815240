"""The processes that `accelerate launch` starts. Without it, there is one."""

import os
from typing import TypeVar

from tkr_search.models.runtime import Runtime

T = TypeVar("T")
_SIZES = ("WORLD_SIZE", "PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE")  # as accelerate reads them


class ProcessGroup:
    def __init__(self, runtime: Runtime) -> None:
        self.rank, self.size = 0, 1
        if any(name in os.environ for name in _SIZES):
            self.rank, self.size = runtime.accelerator.process_index, runtime.accelerator.num_processes

    def gather(self, own: T) -> list[T]:
        """What each process gave, in the order of their ranks. It waits for them all."""
        if self.size == 1:
            return [own]
        from accelerate.utils import gather_object

        return gather_object([own])
