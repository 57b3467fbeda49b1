"""A trained network as bytes: only how it differs from the pretrained encoder, rounded and compressed."""

import gzip
import hashlib
import json
from dataclasses import asdict

import safetensors.torch
import torch
from torch import Tensor

from modelsvc.encoder.locating import unavailable
from modelsvc.encoder.network import Network, Shape

# A row's change is rounded to steps of this share of its root mean square. At a half it takes about three
# bits a weight, and the error is a seventh of the change.
TRUNK_STEP, HEAD_STEP = 0.5, 0.1
_ABOUT, _STEPS = "about", ":steps"


def pack(network: Network) -> bytes:
    untrained = _starting_point(Network(network.shape))
    tensors = {}
    for name, weight in network.named_parameters():
        if weight.requires_grad:
            change = weight.detach().cpu() - untrained[name]
            if change.dim() == 1:
                tensors[name] = change.half()
                continue
            rows = change.flatten(1)
            steps = rows.square().mean(1).sqrt() * (TRUNK_STEP if name.startswith("trunk") else HEAD_STEP)
            steps = torch.maximum(steps, rows.abs().amax(1) / 127).clamp(min=1e-12)
            tensors[name], tensors[name + _STEPS] = (rows / steps[:, None]).round().to(torch.int8), steps
    about = json.dumps({"shape": asdict(network.shape), "pretrained": _fingerprint(untrained)})
    tensors[_ABOUT] = torch.tensor(list(about.encode()), dtype=torch.uint8)
    return gzip.compress(safetensors.torch.save(tensors), compresslevel=6, mtime=0)


def unpack(packed: bytes) -> Network:
    tensors = safetensors.torch.load(gzip.decompress(packed))
    about = json.loads(tensors[_ABOUT].numpy().tobytes())
    network = Network(Shape(**about["shape"]))
    weights = _starting_point(network)
    if _fingerprint(weights) != about["pretrained"]:
        raise unavailable(
            network.shape.encoder, "on this machine is not the one that the model was tuned from"
        )
    for name, weight in weights.items():
        if name + _STEPS in tensors:
            weight += (tensors[name] * tensors[name + _STEPS][:, None]).view_as(weight)
        elif name in tensors:
            weight += tensors[name]
    return network.eval()


def _starting_point(network: Network) -> dict[str, Tensor]:
    """A new network's own weights, with its heads set to zero."""
    weights = {name: weight.detach() for name, weight in network.named_parameters()}
    return {name: weight if name.startswith("trunk") else weight.zero_() for name, weight in weights.items()}


def _fingerprint(weights: dict[str, Tensor]) -> str:
    """Whatever a library version calls the weights, and in whichever order."""
    rows = sorted(
        w.flatten()[:64].numpy().tobytes() for name, w in weights.items() if name.startswith("trunk")
    )
    return hashlib.sha256(b"".join(rows)).hexdigest()
