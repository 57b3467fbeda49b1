import sys
import weakref

import pytest
import torch
from torch import nn

from annotator.actions import fitting
from modelsvc import artifacts
from modelsvc.encoder import adapting, sentences
from modelsvc.errors import UserError
from modelsvc.examples import examples_of
from modelsvc.fitting import fit_model
from modelsvc.methods import DEFAULT_ENCODER, SegmenterSettings, TaggerSettings, implementation
from modelsvc.neural import devices
from modelsvc.neural.loop import Course, run_course
from modelsvc.progress import silent
from modelsvc.proposals import propose
from modelsvc.protocols import Fitting
from modelsvc.starters import loading
from modelsvc.taggers import contextual
from tests.modelsvc.card import CARD, Card
from tests.modelsvc.made_up import CODES, STUDY, conversation, uncoded

ROWS = torch.linspace(-1, 1, 32).view(16, 2)


def fitted(room, error=torch.OutOfMemoryError, summed=False):
    """A line fitted on a device that holds only so many rows, and the sizes of the batches that it took."""
    torch.manual_seed(0)
    network, sizes = nn.Linear(2, 1), []

    def loss(network, rows):
        if len(rows) > room:
            raise error("no room")
        sizes.append(len(rows))
        errors = (network(rows.to(devices.device())) - 1).square()
        return errors.sum() if summed else errors.mean()

    # Not Adam, which would hide a wrong scale.
    def optimiser(network, rate):
        return torch.optim.SGD(network.parameters(), rate)

    run_course(
        network, Course(lambda rng: [ROWS], loss, 5, 0.01, optimiser=optimiser, summed=summed), 0, silent
    )
    return network.weight, set(sizes)


@pytest.mark.parametrize("summed", [False, True])
def test_a_batch_that_does_not_fit_is_halved_and_gives_the_same_model(summed):
    (whole, roomy), (halved, cramped) = fitted(16, summed=summed), fitted(5, summed=summed)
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


def test_no_model_stays_on_the_card_after_a_job(encoder):
    loaders = (
        lambda: contextual._load(DEFAULT_ENCODER)[1],
        sentences._model,
        lambda: loading.reader("prose"),
    )
    held = [weakref.ref(load()) for load in loaders]
    assert all(model() is not None for model in held)
    fitting.release_memory()
    assert [model() for model in held] == [None] * 3


@pytest.mark.parametrize(
    "settings",
    [
        SegmenterSettings("crnn", embeddings="random", embedding_size=8),
        SegmenterSettings("mlp", embeddings="random", embedding_size=8),
        SegmenterSettings("encoder"),
        TaggerSettings("bilstm"),
        TaggerSettings("bilstm", embeddings="contextual"),
        TaggerSettings("blend"),
    ],
    ids=lambda settings: settings.label,
)
def test_a_model_trains_and_proposes_on_a_card_and_then_loads_on_a_cpu(settings, encoder, tmp_path):
    half = "segmenter" if isinstance(settings, SegmenterSettings) else "tagger"
    examples, new = examples_of([conversation(0, 2)]), [uncoded(conversation(1, 2))]
    implementation(settings)
    devices.release()
    with pytest.MonkeyPatch.context() as patch, Card() as card:
        real = devices.device
        for name, module in list(sys.modules.items()):
            if name.startswith("modelsvc") and vars(module).get("device") is real:
                patch.setattr(module, "device", lambda: CARD)
        patch.setattr(devices, "has_fast_bfloat16", lambda: False)
        patch.setattr(adapting, "MOST_EPOCHS", 1)
        model = fit_model(settings, Fitting(examples, tuned={"epochs": 1}, study=STUDY), silent)
        [proposed] = propose(new, CODES, **{half: model})
        artifacts.save(model, tmp_path)
        assert propose(new, CODES, **{half: artifacts.load(tmp_path)}) == [proposed]
        assert card.storages
    devices.release()
    [on_cpu] = propose(new, CODES, **{half: artifacts.load(tmp_path)})
    assert len(on_cpu) == len(proposed)
