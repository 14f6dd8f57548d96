"""Takes the labels off objects of pandas, Polars and xarray, and puts them on results."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from pane._errors import BadInputError

#: Takes a bare array and the name of each of its axes, and gives some arrays of its shape.
Compute = Callable[[Any, Sequence[Hashable]], Sequence[Any]]


class Labels:
    """For an array that has none."""

    def __init__(self, x: Any) -> None:
        self.x = x

    def apply(self, compute: Compute) -> Sequence[Any]:
        """The results, as objects like `x`."""
        return compute(self.x, ())

    def gather(self, results: dict[str, Any]) -> Any:
        """One object that holds several such results."""
        return results


def _check_numeric(is_numeric: bool, name: Hashable, dtype: Any) -> None:
    if not is_numeric:
        column = "the series" if name is None else f"the column {name!r}"
        raise BadInputError(f"{column} holds {dtype}, but rolling statistics need numbers")


class _Pandas(Labels):
    def apply(self, compute: Compute) -> Sequence[Any]:
        import pandas

        x = self.x
        if not isinstance(x, pandas.Series | pandas.DataFrame):
            raise BadInputError(
                f"a {type(x).__name__} is not supported; give a Series or DataFrame"
            )
        for name, dtype in x.dtypes.items() if x.ndim == 2 else [(x.name, x.dtype)]:
            _check_numeric(dtype.kind in "biuf", name, dtype)
        results = compute(x.to_numpy(np.float64, na_value=np.nan), ("index", "columns")[: x.ndim])
        names = {"columns": x.columns} if x.ndim == 2 else {"name": x.name}
        return [x._constructor(each, index=x.index, copy=False, **names) for each in results]

    def gather(self, results: dict[str, Any]) -> Any:
        import pandas

        joined = pandas.concat(results, axis=1)
        if self.x.ndim == 1:
            return joined
        # pandas lists all statistics of one column together.
        order = np.arange(joined.shape[1]).reshape(len(results), -1).T.ravel()
        return joined.iloc[:, order].reorder_levels([*range(1, joined.columns.nlevels), 0], axis=1)


class _Polars(Labels):
    def apply(self, compute: Compute) -> Sequence[Any]:
        import polars

        def of_column(column: Any) -> list[Any]:
            dtype = column.dtype
            _check_numeric(dtype.is_numeric() or dtype == polars.Boolean, column.name, dtype)
            values = column if dtype == polars.Float32 else column.cast(polars.Float64)
            results = compute(values.to_numpy(), ())
            return [polars.Series(column.name, each, nan_to_null=True) for each in results]

        if isinstance(self.x, polars.Series):
            return of_column(self.x)
        if not isinstance(self.x, polars.DataFrame):
            raise BadInputError(f"a Polars {type(self.x).__name__} holds no data; collect it first")
        if not self.x.width:
            return [self.x] * len(compute(np.empty(0), ()))
        return [polars.DataFrame(each) for each in zip(*map(of_column, self.x), strict=True)]

    def gather(self, results: dict[str, Any]) -> Any:
        import polars

        if isinstance(self.x, polars.Series):
            return polars.DataFrame(results)
        return polars.DataFrame(
            {f"{c}_{name}": each[c] for c in self.x.columns for name, each in results.items()}
        )


def relabel(labelled: Any, values: Any) -> Any:
    """A DataArray like `labelled`, without the packing for files that suited its own values."""
    result = labelled.copy(False, values)
    result.encoding = {}
    return result


def is_dataset(labelled: Any) -> bool:
    return hasattr(type(labelled), "data_vars")


class Xarray(Labels):
    def apply(self, compute: Compute) -> Sequence[Any]:
        return [relabel(self.x, each) for each in compute(self.x.data, self.x.dims)]

    def gather(self, results: dict[str, Any]) -> Any:
        import xarray

        return results if is_dataset(self.x) else xarray.Dataset(results)


def find_labels(x: Any) -> Labels:
    """A subclass counts as what it derives from."""
    if type(x) is not np.ndarray:
        libraries = {kind.__module__.partition(".")[0] for kind in type(x).__mro__}
        for name, labels in (("pandas", _Pandas), ("polars", _Polars), ("xarray", Xarray)):
            if name in libraries:
                return labels(x)
    return Labels(x)
