"""The processes that `accelerate launch` starts. Without it, there is one."""

import os
from typing import TypeVar

from tkr_search.models.runtime import Runtime

T = TypeVar("T")
_SIZES = ("WORLD_SIZE", "PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE")  # as accelerate reads them


class ProcessGroup:
    """This process's `rank` among the `size` that share a job."""

    def __init__(self, runtime: Runtime) -> None:
        self.rank, self.size = 0, 1
        if any(name in os.environ for name in _SIZES):
            self.rank, self.size = runtime.accelerator.process_index, runtime.accelerator.num_processes

    def gather(self, own: T) -> list[T]:
        """Waits for all processes, and gives what each passed, in the order of their ranks."""
        if self.size == 1:
            return [own]
        from accelerate.utils import gather_object

        return gather_object([own])
