"""Logistic regression that starts from another model's opinion, and moves only as far as the data push it."""

import numpy as np
from scipy import optimize, sparse

from modelsvc.progress import Progress

STEPS = 60
# Sparse and dense blocks of columns, side by side.
Blocks = list[np.ndarray | sparse.csr_matrix]


def product(blocks: Blocks, weights: np.ndarray) -> np.ndarray:
    parts = np.split(weights, np.cumsum([block.shape[1] for block in blocks])[:-1])
    return np.sum([block @ part for block, part in zip(blocks, parts, strict=True)], axis=0)


def fit_offsets(
    blocks: Blocks, prior: np.ndarray, labels: np.ndarray, counts: np.ndarray, progress: Progress
) -> np.ndarray:
    """(columns, classes) weights, whose product with the blocks is added to the prior's logits.

    Each weight has a standard normal prior, so a block's scale says how much it is trusted.
    """
    shape, rows = (sum(block.shape[1] for block in blocks), prior.shape[1]), np.arange(len(labels))
    steps = iter(range(10 * STEPS))

    def cost(flat: np.ndarray) -> tuple[float, np.ndarray]:
        progress(min(next(steps, STEPS) / STEPS, 1), "Learning")
        weights = flat.reshape(shape).astype(np.float32)
        logits = prior + product(blocks, weights)
        logits -= logits.max(1, keepdims=True)
        # Clipped, since subnormal floats are very slow.
        errors = np.exp(logits.clip(-30))
        totals = errors.sum(1)
        loss = counts @ (np.log(totals) - logits[rows, labels]).astype(float) + flat @ flat / 2
        errors /= totals[:, None]
        errors[rows, labels] -= 1
        errors *= counts[:, None]
        return float(loss), flat + np.concatenate([block.T @ errors for block in blocks]).ravel()

    options = {"maxiter": STEPS, "maxcor": 5, "ftol": 1e-5}
    found = optimize.minimize(cost, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=options)
    return found.x.reshape(shape).astype(np.float32)
