"""Prediction with scikit-learn's boosted trees by table lookup instead of tree traversal.

This is the QuickScorer algorithm (Lucchese et al., 2015). A tree's leaves are the bits of a mask,
from left to right. Each split that sends a row to the right clears the leaves on its left, and the
lowest remaining bit is the row's leaf. The splits on one feature combine into one mask per bin.

The module reads private attributes of the regressor, so its tests compare it with `predict`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from linreg.linalg.training_data import iter_slices
from linreg.validation import Array

MAX_TREE_BINS = 127
_BIN_COUNT = MAX_TREE_BINS + 1
"""A power of two, for the binary search. The last bin holds the missing values."""
_ALL_LEAVES = np.uint32(2**32 - 1)
_ROWS_PER_BLOCK = 4000


def predict_with_trees(regressor: Any, X: Array) -> Array:
    """Return `regressor.predict(X)`, for trees with at most 32 leaves and `MAX_TREE_BINS` bins."""
    trees = [tree for (tree,) in regressor._predictors]
    masks_by_feature = _build_leaf_masks(trees)
    leaf_values = [tree.nodes["value"][tree.nodes["is_leaf"] > 0] for tree in trees]
    first_leaves = np.cumsum([0, *map(len, leaf_values[:-1])])
    all_leaf_values = np.concatenate(leaf_values)
    X, thresholds = regressor._preprocess_X(X, reset=False), regressor._bin_mapper.bin_thresholds_
    bins = {index: _find_bins(X[:, index], thresholds[index]) for index in masks_by_feature}
    predicted = np.empty(len(X))
    for rows in iter_slices(len(X), _ROWS_PER_BLOCK):
        reachable = np.full((rows.stop - rows.start, len(trees)), _ALL_LEAVES)
        for feature_index, masks in masks_by_feature.items():
            reachable &= masks.take(bins[feature_index][rows], axis=0)
        # Exclusive or with its predecessor sets a mask's bits up to the lowest set bit.
        reachable ^= reachable - 1
        leaf_indices = np.bitwise_count(reachable) + (first_leaves - 1)
        predicted[rows] = np.einsum("ij->i", all_leaf_values.take(leaf_indices, mode="wrap"))
    return np.asarray(predicted + regressor._baseline_prediction.item())


def _find_bins(values: Array, thresholds: Array) -> NDArray[np.uint8]:
    """Return the number of `thresholds` below each of `values`, or the last bin for NaN."""
    padded_thresholds = np.r_[thresholds, np.full(_BIN_COUNT - len(thresholds), np.inf)]
    bins = np.zeros(len(values), dtype=np.uint8)
    # A binary search of all values at once has no branches, and is faster than `np.searchsorted`.
    for rows in iter_slices(len(values), 8 * _ROWS_PER_BLOCK):
        block, step = values[rows].copy(), np.uint8(_BIN_COUNT)
        while step := step // 2:
            bins[rows] += step * ~(block <= padded_thresholds[step - 1 :].take(bins[rows]))
    return bins


def _build_leaf_masks(trees: list[Any]) -> dict[int, NDArray[np.uint32]]:
    """Return, by feature index, the leaves that each bin can reach, with shape (bins, trees)."""
    node_counts = np.array([len(tree.nodes) for tree in trees])
    nodes = np.concatenate([tree.nodes for tree in trees])
    is_split = nodes["is_leaf"] == 0
    splits, tree_indices = nodes[is_split], np.repeat(np.arange(len(trees)), node_counts)[is_split]
    # The nodes are in preorder, so the leaves of a left subtree lie between the two children.
    preceding_leaf_counts = np.r_[0, np.cumsum(~is_split)]
    roots = (np.cumsum(node_counts) - node_counts)[tree_indices]
    left_bits, right_bits = (
        1 << (preceding_leaf_counts[roots + splits[side]] - preceding_leaf_counts[roots])
        for side in ("left", "right")
    )
    goes_right = np.arange(_BIN_COUNT) > splits["bin_threshold"][:, None]
    for index in np.flatnonzero(splits["is_categorical"]):
        bitset = trees[tree_indices[index]].binned_left_cat_bitsets[splits["bitset_idx"][index]]
        goes_right[index] = np.unpackbits(~bitset.view(np.uint8), None, _BIN_COUNT, "little")
    goes_right[:, -1] = splits["missing_go_to_left"] == 0
    split_masks = ~((right_bits - left_bits).astype(np.uint32)[:, None] * goes_right)
    feature_indices, table_indices = np.unique(splits["feature_idx"], return_inverse=True)
    tables = np.full((len(feature_indices), len(trees), _BIN_COUNT), _ALL_LEAVES)
    np.bitwise_and.at(tables, (table_indices, tree_indices), split_masks)
    return dict(zip(feature_indices.tolist(), tables.mT.copy(), strict=True))
