"""Nasreen's hierarchical BiLSTM tagger: training, and tagging from left to right."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.metrics import average_precision_score
from torch import Tensor, nn

from modelsvc.corpus import CodeRoles
from modelsvc.examples import Dialogue, Example, all_dialogues, codes_used, token_estimate
from modelsvc.methods import TaggerSettings
from modelsvc.neural.devices import device
from modelsvc.neural.loop import Course, load_weights, run_course, save_weights
from modelsvc.neural.words import UNKNOWN, Vocabulary, WordVectors, build_lexicon, lexicon_effort
from modelsvc.pacing import divide, watched
from modelsvc.progress import Progress
from modelsvc.protocols import Fitting
from modelsvc.taggers import contextual
from modelsvc.taggers.hierarchy import NONE, Hierarchy, Script
from modelsvc.taggers.ranking import Ranking

RATE = 0.01
# A code's weight in the loss is (1 + PLENTY / count) ** WEIGHT_POWER. Inverse counts would over-propose
# rare codes, the more so once there are plenty of examples of them.
PLENTY, WEIGHT_POWER = 2000, 0.4
# A batch is made of runs of neighbours, which share their context, so each utterance is read about once.
RUN, MAX_BATCH = 8, 256
UTTERANCES_AT_ONCE = 1024
# With fewer held-out segments than this, the best epoch would be chosen by noise.
ENOUGH_SEGMENTS = 200


class BilstmTagger(Ranking):
    def __init__(
        self, settings: TaggerSettings, codes: Sequence[str], vocabulary: Vocabulary, network: Hierarchy
    ) -> None:
        self.settings, self.codes, self.vocabulary, self.network = settings, tuple(codes), vocabulary, network
        self.tuned: dict[str, float] = {}

    def script(self, dialogues: Sequence[Dialogue], progress: Progress) -> Script:
        utterances = [utterance for dialogue in dialogues for utterance in dialogue.utterances]
        if self.network.words:
            ids = [
                self.vocabulary.ids(u.words) or [UNKNOWN] for u in watched(utterances, progress, "Reading")
            ]
            inputs = list(
                torch.tensor([word for own in ids for word in own]).split([len(own) for own in ids])
            )
        else:
            inputs = contextual.contextual_vectors(self.settings.encoder, utterances, progress)
        return Script(dialogues, inputs, self.settings.context)

    def labels(self, script: Script) -> Tensor:
        ids: dict[str | None, int] = {code: index for index, code in enumerate(self.codes)}
        return torch.tensor(
            [ids.get(utterance.code, NONE) for utterance in script.utterances], device=device()
        )

    def chances(
        self, dialogues: Sequence[Dialogue], codes: CodeRoles, progress: Progress, *, given: bool = False
    ) -> np.ndarray:
        reading, tagging = divide(progress, 1 if self.network.words else 20, 3)
        return self.probabilities(self.script(dialogues, reading), codes, tagging, given).numpy()

    @torch.no_grad()
    def probabilities(
        self, script: Script, codes: CodeRoles, progress: Progress, given: bool = False
    ) -> Tensor:
        """(utterances, codes), with 0 for a code that the speaker may not take."""
        reading, deciding = divide(progress, 2, 1)
        starts = range(0, len(script.inputs), UTTERANCES_AT_ONCE)
        vectors = torch.cat(
            [
                self.network.read(script.inputs[at : at + UTTERANCES_AT_ONCE])
                for at in watched(starts, reading, "Tagging")
            ]
        )
        barred = torch.from_numpy(~self.allowed(script.utterances, codes)).to(device())
        tags = self.labels(script) if given else torch.full((len(vectors),), NONE, device=device())
        free = tags == NONE
        chances = torch.zeros(barred.shape, device=device())
        # Tag everything at once, then again wherever an earlier tag has changed. What this settles on is
        # exactly what one utterance at a time would give, in a few large steps.
        stale = torch.arange(len(vectors), device=device())
        while len(stale):
            for targets in stale.split(UTTERANCES_AT_ONCE):
                deciding(1, "Tagging")
                logits = self.network(vectors[script.windows[targets]], script, targets, tags)
                chances[targets] = logits.masked_fill(barred[targets], -torch.inf).softmax(-1).nan_to_num()
            guesses = chances.argmax(-1).masked_fill(barred.all(-1), NONE)
            changed = free & (guesses != tags) & self.settings.reads_tags
            tags = torch.where(free, guesses, tags)
            earlier = script.windows[:, :-1]
            stale = (changed[earlier] & (earlier != NONE)).any(-1).nonzero()[:, 0]
        return chances.cpu()

    def save(self, folder: Path) -> dict[str, Any]:
        save_weights(self.network, folder)
        return {"codes": self.codes, "words": self.vocabulary.words, "size": self.network.size}


def _epochs(examples: Sequence[Example]) -> int:
    segments = sum(len(dialogue.utterances) for dialogue in all_dialogues(examples))
    return int(np.clip(round(12 * (8000 / max(segments, 1)) ** 0.3), 3, 40))


def _efforts(settings: TaggerSettings, examples: Sequence[Example]) -> tuple[float, ...]:
    tokens = token_estimate(examples) * max(1, len(all_dialogues(examples)) / len(examples))
    if settings.embeddings == "contextual":
        return 0.1, tokens * contextual.SECONDS_PER_TOKEN, tokens * 5e-5 * _epochs(examples)
    return lexicon_effort(settings, tokens), tokens * 1e-6, tokens * 2.5e-5 * _epochs(examples)


def effort(settings: TaggerSettings, examples: Sequence[Example]) -> float:
    return sum(_efforts(settings, examples))


def untrained(settings: TaggerSettings, fitting: Fitting, progress: Progress) -> BilstmTagger:
    utterances = [u for dialogue in all_dialogues(fitting.train) for u in dialogue.utterances]
    codes = codes_used(fitting.train)
    if settings.embeddings == "contextual":
        # Loading draws random numbers, but only the first time, so it comes before the seed.
        size = contextual.encoder_size(settings.encoder)
        torch.manual_seed(fitting.seed)
        return BilstmTagger(settings, codes, Vocabulary(()), Hierarchy(settings, None, size, len(codes)))
    torch.manual_seed(fitting.seed)
    reading, learning = divide(progress, 1, 3)
    texts = [utterance.words for utterance in watched(utterances, reading, "Reading")]
    vocabulary, words = build_lexicon(texts, settings, fitting, learning)
    return BilstmTagger(
        settings, codes, vocabulary, Hierarchy(settings, words, words.embedding_dim, len(codes))
    )


def loss_weights(dialogues: Sequence[Dialogue], labels: Tensor) -> Tensor:
    """Each utterance's weight: its coding's, times its code's. They average 1 over the coded ones."""
    shares = torch.tensor([d.weight for d in dialogues for _ in d.utterances]) * (labels.cpu() != NONE)
    codes = labels.cpu().clamp(min=0)
    weights = shares * (1 + PLENTY / torch.bincount(codes, shares)[codes].clamp(min=1)) ** WEIGHT_POWER
    return (weights / weights[shares > 0].mean()).to(device())


def _runs(coded: Tensor, rng: np.random.Generator) -> list[Tensor]:
    size = int(np.clip(len(coded) // 64, RUN, MAX_BATCH))
    runs = coded.roll(int(rng.integers(RUN))).split(RUN)
    return list(torch.cat([runs[index] for index in rng.permutation(len(runs))]).split(size))


def fit(settings: TaggerSettings, fitting: Fitting, progress: Progress) -> BilstmTagger:
    starting, reading, training = divide(progress, *_efforts(settings, fitting.train))
    model = untrained(settings, fitting, starting)
    dialogues, held = all_dialogues(fitting.train), all_dialogues(fitting.validation)
    reading, reading_held = divide(reading, len(dialogues), len(held))
    script = model.script(dialogues, reading)
    labels = model.labels(script)
    weights = loss_weights(dialogues, labels)

    def loss(network: Hierarchy, targets: Tensor) -> Tensor:
        needed, places = script.windows[targets].clamp(min=0).unique(return_inverse=True)
        vectors = network.read([script.inputs[index] for index in needed.tolist()])
        logits = network(nn.functional.embedding(places, vectors), script, targets, labels)
        return (
            nn.functional.cross_entropy(logits, labels[targets], reduction="none") * weights[targets]
        ).mean()

    enough = sum(u.code in model.codes for dialogue in held for u in dialogue.utterances) >= ENOUGH_SEGMENTS
    epochs = int(fitting.tuned.get("epochs", _epochs(fitting.train)))
    course = Course(
        lambda rng: _runs((labels != NONE).nonzero()[:, 0], rng),
        loss,
        epochs,
        RATE,
        _Validation(model, model.script(held, reading_held)) if enough else None,
        # Rare codes are learnt last, and a few sessions hold too few of them to show it.
        fewest_epochs=epochs * 3 // 4,
    )
    model.tuned = run_course(model.network, course, fitting.seed, training)
    return model


class _Validation:
    """The mean over codes of average precision: it counts rare codes as macro-F1 does, but is steadier."""

    def __init__(self, model: BilstmTagger, script: Script) -> None:
        self.model, self.script, self.labels = model, script, model.labels(script).cpu().numpy()

    def __call__(self, network: Hierarchy, progress: Progress) -> float:
        candidate = BilstmTagger(self.model.settings, self.model.codes, self.model.vocabulary, network)
        coded = self.labels != NONE
        chances = candidate.probabilities(self.script, dict.fromkeys(candidate.codes), progress).numpy()[
            coded
        ]
        labels = self.labels[coded]
        return float(
            np.mean([average_precision_score(labels == c, chances[:, c]) for c in np.unique(labels)])
        )


def restore(settings: TaggerSettings, state: dict[str, Any], folder: Path) -> BilstmTagger:
    vocabulary = Vocabulary(state["words"])
    words = None if settings.embeddings == "contextual" else WordVectors(len(vocabulary), state["size"])
    network = Hierarchy(settings, words, state["size"], len(state["codes"]))
    return BilstmTagger(settings, state["codes"], vocabulary, load_weights(network, folder))
