import pytest
import torch
from torch import nn

from modelsvc.errors import UserError
from modelsvc.neural import devices
from modelsvc.neural.loop import Course, run_course
from modelsvc.progress import silent

ROWS = torch.linspace(-1, 1, 32).view(16, 2)


def fitted(room, error=torch.OutOfMemoryError):
    """A line fitted on a device that holds only so many rows, and the sizes of the batches that it took."""
    torch.manual_seed(0)
    network, sizes = nn.Linear(2, 1), []

    def loss(network, rows):
        if len(rows) > room:
            raise error("no room")
        sizes.append(len(rows))
        return (network(rows.to(devices.device())) - 1).square().mean()

    run_course(network, Course(lambda rng: [ROWS], loss, epochs=5, rate=0.1), 0, silent)
    return network.weight, set(sizes)


def test_a_batch_that_does_not_fit_is_halved_and_gives_the_same_model():
    (whole, roomy), (halved, cramped) = fitted(16), fitted(5)
    assert (roomy, cramped) == ({16}, {4})
    assert torch.allclose(whole, halved, atol=1e-5)


def test_when_not_even_one_row_fits_the_error_is_readable():
    with pytest.raises(UserError, match="not enough memory"):
        fitted(0)


def test_other_errors_are_not_taken_for_a_lack_of_memory():
    with pytest.raises(RuntimeError, match="no room"):
        fitted(5, RuntimeError)


def test_the_processors_own_refusal_counts_as_out_of_memory():
    with pytest.raises(RuntimeError) as raised:
        torch.empty(2**60, dtype=torch.uint8)
    assert devices.is_out_of_memory(raised.value)


@pytest.mark.parametrize(("cuda", "mps", "chosen"), [(1, 1, "cuda"), (0, 1, "mps"), (0, 0, "cpu")])
def test_the_best_device_is_chosen(monkeypatch, cuda, mps, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert devices.device().type == chosen


@pytest.mark.parametrize(("wanted", "fast"), [(True, True), (True, False), (False, True)])
def test_precision_is_mixed_only_where_it_helps(monkeypatch, wanted, fast):
    monkeypatch.setattr(devices, "has_fast_bfloat16", lambda: fast)
    rows = ROWS.to(devices.device())
    with devices.mixed_precision(wanted):
        assert (rows @ rows.T).dtype == (torch.bfloat16 if wanted and fast else torch.float32)
