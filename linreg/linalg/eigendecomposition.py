"""An eigendecomposition of the Hessian that stays accurate for badly scaled features."""

from typing import NamedTuple

import numpy as np

from linreg.validation import Array


class Spectrum(NamedTuple):
    """The nonzero eigenvalues of a Hessian, and their eigenvectors.

    Attributes
    ----------
    values : ndarray of shape (rank,)
        In descending order.
    vectors : ndarray of shape (n_parameters, rank)
    """

    values: Array
    vectors: Array


def compute_spectrum(hessian: Array, root: Array, rank: int) -> Spectrum:
    """Return the spectrum of `hessian`, which equals ``root.T @ root`` and has the given `rank`."""
    if rank == 0:
        return Spectrum(np.zeros(0), hessian[:, :0])
    if 3 * rank > len(hessian):  # At a lower rank, decomposing `root` is also faster.
        values, vectors = np.linalg.eigh(hessian)
        if values[-rank] > 1e-7 * values[-1]:
            return Spectrum(values[::-1][:rank], vectors[:, ::-1][:, :rank])
    # With unscaled data, eigenvalues can differ by a factor of 1e40, and `hessian` rounds off the
    # small ones. `root` retains them if its largest rows and columns are eliminated first.
    column_order = np.argsort(-np.abs(root).max(axis=0))
    sorted_root = root[np.argsort(-np.abs(root).max(axis=1))]
    # Reorder the columns by the norm that remains after the earlier columns are projected out.
    pivots = np.abs(np.linalg.qr(sorted_root[:, column_order], mode="raw")[0].diagonal())
    column_order[: len(pivots)] = column_order[np.argsort(-pivots)]
    R = np.linalg.qr(sorted_root[:, column_order], mode="r")
    singular_values = np.linalg.svd(R, compute_uv=False)[:rank]
    vectors = np.linalg.svd(R, full_matrices=False).Vh[:rank, np.argsort(column_order)].T
    return Spectrum(np.maximum(singular_values, 1e-140 * singular_values[0]) ** 2, vectors)
