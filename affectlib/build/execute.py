"""Execute chapters with papermill, side by side, in this interpreter's kernel."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from affectlib.build.chapters import KERNELSPEC, Chapter, tidy
from affectlib.build.errors import BuildError, ChapterError, plain

_FOLDER_VARIABLES = ("AFFECTLIB_CACHE", "AFFECTLIB_OPEN_DATA")
_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


class Runner:
    """Runs ``workers`` chapters at a time in ``folder``. With several, each has one BLAS thread."""

    def __init__(self, folder: Path, workers: int) -> None:
        self.folder = folder
        self.workers = workers
        self.is_stopping = False
        self._started: set[AsyncKernelManager] = set()

    def for_each(self, chapters: list[Chapter], work: Callable[[Chapter], None]) -> None:
        """Call ``work`` on the slow chapters, the rest, then the ledger. An error stops all."""
        ledgers = [each for each in chapters if each.is_ledger]
        others = [each for each in chapters if not each.is_ledger]
        others.sort(key=lambda each: (not each.is_slow, not each.uses_open_data))
        with ThreadPoolExecutor(self.workers) as pool:
            try:
                for group in (others, ledgers):
                    for future in as_completed([pool.submit(work, each) for each in group]):
                        future.result()
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                self._stop()
                raise

    def execute(
        self, name: str, source: NotebookNode, options: Mapping[str, Any] | None = None
    ) -> NotebookNode:
        """Return a copy of ``source`` executed with these options, or raise ``ChapterError``."""
        kernels: list[AsyncKernelManager] = []

        def before_cell(**_: object) -> None:
            self._started.update(kernels)  # an interrupt before its first cell kills a kernel
            if self.is_stopping:
                raise BuildError("stopped")

        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as ipython_profile:
            try:
                executed = papermill.execute_notebook(
                    nbformat.from_dict(source),
                    None,
                    parameters={"options": dict(options)} if options else None,
                    kernel_name=KERNELSPEC["name"],
                    kernel_manager_class=self._kernel_class(ipython_profile, kernels),
                    progress_bar=False,
                    start_timeout=300,
                    coalesce_streams=True,
                    on_cell_start=before_cell,
                )
            except papermill.PapermillExecutionError as error:
                details = plain("\n".join(error.traceback))
                cause = error.evalue.strip().partition("\n")[0]
                raise ChapterError(name, error.ename, cause, details) from error
            except DeadKernelError as error:
                cause = "Python stopped abruptly, as it does when memory runs out"
                raise ChapterError(name, "DeadKernelError", cause) from error
        return tidy(executed)

    def _kernel_class(
        self, ipython_profile: str, kernels: list[AsyncKernelManager]
    ) -> type[AsyncKernelManager]:
        """Return a kernel manager for nbclient to instantiate, which adds itself to ``kernels``."""
        folder, environment = self.folder, self._environment(ipython_profile)

        class OwnKernel(AsyncKernelManager):
            def __init__(self, **settings: Any) -> None:
                # With no folders to search, "python3" can only mean the running interpreter.
                super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **settings)
                kernels.append(self)

            async def start_kernel(self, **launch: Any) -> None:  # type: ignore[override]
                quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
                await super().start_kernel(**launch, **quiet, cwd=str(folder), env=environment)

        return OwnKernel

    def _environment(self, ipython_profile: str) -> dict[str, str]:
        # The user's start-up scripts and plotting back end would change or hide outputs.
        environment = {**os.environ, "IPYTHONDIR": ipython_profile}
        environment.pop("MPLBACKEND", None)
        for name in filter(environment.get, _FOLDER_VARIABLES):  # the kernel starts elsewhere
            environment[name] = str(Path(environment[name]).expanduser().absolute())
        if self.workers > 1:
            environment.update(dict.fromkeys(_THREAD_LIMITS, "1"))
        return environment

    def _stop(self) -> None:
        self.is_stopping = True
        for kernel in list(self._started):
            if kernel.has_kernel:
                run_sync(kernel.interrupt_kernel)()
