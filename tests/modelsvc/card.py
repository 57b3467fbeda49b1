"""A pretend graphics card. The sums are done on the CPU, but a tensor in the wrong place is refused."""

import weakref

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

CARD = torch.device("cuda")
# These take tensors from either side.
CROSSING = {"copy_", "_has_compatible_shallow_copy_type", "__set__", "backward"}


def _is_card(value):
    return isinstance(value, torch.device) and value == CARD


class Card(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.storages = weakref.WeakSet()

    def holds(self, tensor):
        return tensor.untyped_storage() in self.storages

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, given = function.__name__, tree_leaves((args, kwargs))
        tensors = [each for each in given if isinstance(each, Tensor)]
        if name == "_parse_to":
            return function(*args, **kwargs or {})
        there = any(map(self.holds, tensors))
        if there and function == Tensor.device.__get__:
            return CARD
        if there and name in ("numpy", "__array__"):
            raise TypeError("NumPy cannot read a tensor on the card")
        if name in ("__getitem__", "__setitem__") and self.holds(args[0]):
            # The card takes its indexes from either side.
            tensors = [each for each in args[2:] if isinstance(each, Tensor)]
        if there and name not in CROSSING and any(each.dim() and not self.holds(each) for each in tensors):
            raise RuntimeError(f"{name} was given tensors on both devices")
        args, kwargs = tree_map(lambda value: "cpu" if _is_card(value) else value, (args, kwargs or {}))
        result = function(*args, **kwargs)
        if name == "cpu":
            return result.clone()
        if any(map(_is_card, given)):
            result, there = result.clone() if name == "to" else result, True
        for each in tree_leaves(result) if there and name not in CROSSING else ():
            if isinstance(each, Tensor):
                assert each.dtype != torch.float64, "Apple's card has no doubles"
                self.storages.add(each.untyped_storage())
        return result
