"""When a loop goes to joblib's workers."""

from joblib import Parallel


def parallel_for(n_calls: int) -> Parallel:
    """Return the configured ``Parallel``, or one that keeps a lone call in this process.

    In a worker, a lone call would have its data copied and its own loops held to one core.
    """
    return Parallel(1 if n_calls == 1 else None)
