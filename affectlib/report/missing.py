"""A result whose input is absent, as a value that says what it needs."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NoReturn, Self

from affectlib.errors import MissingInputError


class Missing:
    """Stands for a result that cannot be computed, much as NaN stands for a number.

    Its attributes, items, calls, sums and differences are all missing too. A table shows it as
    "needs ...". Using it as a number, an array or a condition raises ``MissingInputError``.
    """

    __array_ufunc__ = None  # NumPy then leaves arithmetic to the methods below

    def __init__(self, what: str) -> None:
        self.what = what

    def __repr__(self) -> str:
        return f"needs {self.what}"

    def __getattr__(self, name: str) -> Self:
        if name.startswith("_"):  # IPython, NumPy and pickle look for their hooks
            raise AttributeError(name)
        return self

    def _same(self, *args: Any, **kwargs: Any) -> Self:
        return self

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise MissingInputError(self.what)

    __call__ = __getitem__ = __neg__ = __abs__ = __lt__ = __le__ = __gt__ = __ge__ = _same
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _same
    __truediv__ = __rtruediv__ = _same
    __float__ = __index__ = __bool__ = __len__ = __iter__ = __array__ = _refuse


def optional(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function return :class:`Missing` where an input is absent, so that the rest runs.

    Examples
    --------
    ::

        evaluate = report.optional(evaluate)
        table["With EDA"] = evaluate(system, corpus)  # without EDA: "needs eda features"
    """

    @wraps(function)
    def tolerant(*args: Any, **kwargs: Any) -> Any:
        for argument in (*args, *kwargs.values()):
            if isinstance(argument, Missing):
                return argument
        try:
            return function(*args, **kwargs)
        except MissingInputError as error:
            return Missing(error.what)

    return tolerant
