"""Execute chapters with papermill, side by side, in this interpreter's kernel."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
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
from affectlib.build.progress import Progress
from affectlib.progress import STATUS_VARIABLE

_FOLDER_VARIABLES = ("AFFECTLIB_CACHE", "AFFECTLIB_OPEN_DATA")
_THREAD_LIMITS = "OMP_NUM_THREADS OPENBLAS_NUM_THREADS MKL_NUM_THREADS VECLIB_MAXIMUM_THREADS"


@dataclass
class Runner:
    """Runs ``workers`` chapters at a time in ``folder``.

    With several, each has ``threads`` for linear algebra. ``options`` go to every chapter.
    """

    folder: Path
    workers: int
    threads: int = 1
    options: Mapping[str, Any] = field(default_factory=dict)
    progress: Progress | None = None
    is_stopping: bool = field(default=False, init=False)
    _started: set[AsyncKernelManager] = field(default_factory=set, init=False)
    cache_key = ""  # how a chapter is run does not change its results

    def for_each(self, chapters: list[Chapter], work: Callable[[Chapter], None]) -> None:
        """Call ``work`` on the slow chapters, the rest, then the ledger. An error stops all."""
        ledgers = [each for each in chapters if each.is_ledger]
        others = [each for each in chapters if not each.is_ledger]
        others.sort(key=lambda each: (not each.is_tagged("slow"), not each.uses_open_data))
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

        def before_cell(cell_index: int, **_: object) -> None:
            self._started.update(kernels)  # an interrupt before its first cell kills a kernel
            if self.is_stopping:
                raise BuildError("stopped")
            if self.progress:
                self.progress.shares[name] = cell_index / (len(source.cells) + 1)

        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
            kernel_class = self._kernel_class(self._environment(name, profile), kernels)
            try:
                executed = papermill.execute_notebook(
                    nbformat.from_dict(source),
                    None,
                    parameters={"options": {**self.options, **options}} if options else None,
                    kernel_name=KERNELSPEC["name"],
                    kernel_manager_class=kernel_class,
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
                cause = "Python stopped abruptly, as it does when memory runs out. Try --jobs 1"
                raise ChapterError(name, "DeadKernelError", cause) from error
        return tidy(executed)

    def _kernel_class(
        self, environment: dict[str, str], kernels: list[AsyncKernelManager]
    ) -> type[AsyncKernelManager]:
        """Return a kernel manager for nbclient to instantiate, which adds itself to ``kernels``."""
        folder = self.folder

        class OwnKernel(AsyncKernelManager):
            def __init__(self, **settings: Any) -> None:
                # With no folders to search, "python3" can only mean the running interpreter.
                super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **settings)
                kernels.append(self)

            async def start_kernel(self, **launch: Any) -> None:  # type: ignore[override]
                quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
                await super().start_kernel(**launch, **quiet, cwd=str(folder), env=environment)

        return OwnKernel

    def _environment(self, chapter: str, profile: str) -> dict[str, str]:
        # The user's start-up scripts and plotting settings would change or hide outputs.
        environment = {**os.environ, "IPYTHONDIR": profile, "MATPLOTLIBRC": os.devnull}
        environment.pop("MPLBACKEND", None)
        for name in filter(environment.get, _FOLDER_VARIABLES):  # the kernel starts elsewhere
            environment[name] = str(Path(environment[name]).expanduser().absolute())
        if self.workers > 1:
            environment |= dict.fromkeys(_THREAD_LIMITS.split(), str(self.threads))
        if self.progress:
            environment[STATUS_VARIABLE] = str(self.progress.status_file(chapter))
        return environment

    def _stop(self) -> None:
        self.is_stopping = True
        for kernel in list(self._started):
            if kernel.has_kernel:
                run_sync(kernel.interrupt_kernel)()
