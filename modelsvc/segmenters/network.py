"""What Hasan's three networks share: their input, training and prediction.

A session is one stream of tokens, with an edge mark between passages, and is read in windows of equal
length. So no batch has padding, and no message is too long.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from modelsvc.examples import Example, Passage, all_passages, token_estimate
from modelsvc.methods import SegmenterSettings
from modelsvc.neural.devices import device
from modelsvc.neural.dropout import SequenceDropout
from modelsvc.neural.loop import Course, load_weights, run_course, save_weights
from modelsvc.neural.words import EDGE, SPREAD, Vocabulary, WordVectors, build_lexicon, lexicon_effort
from modelsvc.pacing import divide, watched
from modelsvc.pos.tagger import POS_EFFORT, pos_tags, tag_names
from modelsvc.progress import Progress
from modelsvc.protocols import Fitting, Gaps
from modelsvc.segmenters.threshold import aupr, can_validate, choose_threshold, pooled, predict_outcomes
from modelsvc.tokens import fold

POS_SIZE = 10
SHAPES = 12
BATCH, TRAINING_WINDOW = 32, 32
RATE = 0.003
WORD_DROPOUT = 0.4
# A prediction is taken from the middle of a window, with a margin of context on each side.
WINDOW, MARGIN, WINDOWS_AT_ONCE = 96, 10, 48
NO_LABEL = -1.0

# Makes the layers that turn (batch, tokens, size) vectors into a logit for each token.
Body = Callable[[SegmenterSettings, int], nn.Module]


class Network(nn.Module):
    def __init__(self, settings: SegmenterSettings, words: WordVectors, body: Body) -> None:
        super().__init__()
        self.words = words
        self.dropout = SequenceDropout(WORD_DROPOUT)
        self.shapes = nn.Embedding(SHAPES, words.embedding_dim)
        nn.init.normal_(self.shapes.weight, std=SPREAD / 2)
        self.pos = nn.Embedding(len(tag_names()) + 1, POS_SIZE) if settings.pos else None
        if self.pos:
            nn.init.normal_(self.pos.weight, std=3 * SPREAD)
        self.body = body(settings, words.embedding_dim + POS_SIZE * settings.pos)

    def forward(self, tokens: Tensor) -> Tensor:
        """From (batch, tokens, 3) ids of word, shape and POS, the logit that a segment ends at each token."""
        vectors = self.dropout(self.words(tokens[..., 0])) + self.shapes(tokens[..., 1])
        if self.pos:
            vectors = torch.cat([vectors, self.pos(tokens[..., 2])], -1)
        logits: Tensor = self.body(vectors)
        return logits.squeeze(-1)


def _shape(word: str, space: str) -> int:
    """A word's letter case and the space after it, which its folded form has lost."""
    case = 0 if not word[0].isupper() else 1 + (len(word) > 1 and word.isupper())
    return 4 * case + (1 + min(space.count("\n"), 2) if space else 0)


class NetworkSegmenter:
    def __init__(self, settings: SegmenterSettings, vocabulary: Vocabulary, network: Network) -> None:
        self.settings, self.vocabulary, self.network = settings, vocabulary, network
        self.tuned: dict[str, float] = {}
        self._pos_ids = {tag: index for index, tag in enumerate(tag_names() if settings.pos else (), 1)}

    def encode(self, passage: Passage) -> list[tuple[int, int, int]]:
        """The passage's tokens and an edge mark."""
        tokens = passage.tokens(self.settings.punctuation)
        words = self.vocabulary.ids(map(fold, tokens.words))
        shapes = map(_shape, tokens.words, tokens.spaces)
        pos = [0] * len(words)
        if self.settings.pos:
            pos = [self._pos_ids[tag] for tag in pos_tags(passage, self.settings.punctuation)]
        return [*zip(words, shapes, pos, strict=True), (EDGE, 0, 0)]

    def labels(self, passage: Passage) -> list[float]:
        """For each of `encode`'s tokens, the share of codings that end a segment there."""
        tokens = passage.tokens(self.settings.punctuation)
        shares = [sum(at in cuts for cuts in passage.cuts) / len(passage.cuts) for at in tokens.cuts]
        return shares + [NO_LABEL] * (len(tokens.words) + 1 - len(shares))

    def stream(self, passages: Sequence[Passage], progress: Progress) -> Tensor:
        encoded = [np.array(self.encode(passage)) for passage in watched(passages, progress, "Reading")]
        return torch.from_numpy(np.concatenate([np.array([(EDGE, 0, 0)]), *encoded]))

    def gaps(self, sessions: Sequence[Sequence[Passage]], progress: Progress) -> list[list[Gaps]]:
        reading, predicting = divide(progress, 1, 1)
        reports = divide(reading, *map(len, sessions))
        streams = [self.stream(*pair) for pair in zip(sessions, reports, strict=True)]
        found = []
        for passages, chances in zip(sessions, self._predict(streams, predicting), strict=True):
            following = iter(chances[1:].tolist())
            tokens = (passage.tokens(self.settings.punctuation) for passage in passages)
            found.append(
                [list(zip(t.cuts, list(islice(following, len(t.words) + 1)), strict=False)) for t in tokens]
            )
        return found

    @torch.no_grad()
    def _predict(self, streams: Sequence[Tensor], progress: Progress) -> list[Tensor]:
        chances = [torch.zeros(len(stream)) for stream in streams]
        # Each window as (its tokens, where its middle starts, the slice that takes the middle's chances).
        by_length: dict[int, list[tuple[Tensor, int, Tensor]]] = defaultdict(list)
        step = WINDOW - 2 * MARGIN
        for stream, own in zip(streams, chances, strict=True):
            for at in range(0, len(stream), step):
                start = max(0, min(at - MARGIN, len(stream) - WINDOW))
                window = stream[start : start + WINDOW]
                by_length[len(window)].append((window, at - start, own[at : at + step]))
        batches = [
            alike[at : at + WINDOWS_AT_ONCE]
            for alike in by_length.values()
            for at in range(0, len(alike), WINDOWS_AT_ONCE)
        ]
        for batch in watched(batches, progress, "Finding boundaries"):
            predicted = (
                self.network(torch.stack([window for window, _, _ in batch]).to(device())).sigmoid().cpu()
            )
            for row, (_, first, target) in zip(predicted, batch, strict=True):
                target.copy_(row[first : first + len(target)])
        return chances

    def save(self, folder: Path) -> dict[str, Any]:
        save_weights(self.network, folder)
        return {"words": self.vocabulary.words, "size": self.network.words.embedding_dim}


def boundary_loss(logits: Tensor, labels: Tensor) -> Tensor:
    return nn.functional.binary_cross_entropy_with_logits(logits, labels.clamp(min=0), (labels >= 0).float())


def _windows(count: int, rng: np.random.Generator) -> list[Tensor]:
    """Batches of token positions that cover the stream once, cut in new places each epoch."""
    starts = np.arange(0, count, TRAINING_WINDOW) + rng.integers(TRAINING_WINDOW)
    positions = (rng.permutation(starts)[:, None] + np.arange(TRAINING_WINDOW)) % count
    # A small project gets smaller batches, so that it still takes enough steps.
    return list(torch.from_numpy(positions).split(min(BATCH, len(starts) // 24 + 2)))


class Recipe:
    """The three functions of a method's module, for a network with this body."""

    def __init__(self, body: Body, *, seconds_per_token: float, epochs: int) -> None:
        self.body, self.seconds_per_token, self.usual_epochs = body, seconds_per_token, epochs

    def epochs(self, tokens: float) -> int:
        """The usual number at 80,000 tokens, more for fewer, and at most the paper's 50."""
        return int(np.clip(round(self.usual_epochs * (80_000 / tokens) ** 0.4), 2, 50))

    def _efforts(self, settings: SegmenterSettings, examples: Sequence[Example]) -> tuple[float, ...]:
        tokens = token_estimate(examples)
        epoch = tokens * self.seconds_per_token
        return (
            lexicon_effort(settings, tokens),
            tokens * POS_EFFORT * settings.pos,
            epoch * self.epochs(tokens),
            epoch / 15,
        )

    def effort(self, settings: SegmenterSettings, examples: Sequence[Example]) -> float:
        return sum(self._efforts(settings, examples))

    def untrained(
        self, settings: SegmenterSettings, fitting: Fitting, progress: Progress
    ) -> NetworkSegmenter:
        torch.manual_seed(fitting.seed)
        reading, learning = divide(progress, 1, 4)
        passages = watched(all_passages(fitting.train), reading, "Reading")
        texts = [list(map(fold, passage.tokens(settings.punctuation).words)) for passage in passages]
        vocabulary, vectors = build_lexicon(texts, settings, fitting, learning)
        return NetworkSegmenter(settings, vocabulary, Network(settings, vectors, self.body))

    def fit(self, settings: SegmenterSettings, fitting: Fitting, progress: Progress) -> NetworkSegmenter:
        starting, reading, training, choosing = divide(progress, *self._efforts(settings, fitting.train))
        model = self.untrained(settings, fitting, starting)
        passages = all_passages(fitting.train)
        stream = model.stream(passages, reading).to(device())
        labels = torch.tensor(
            [NO_LABEL, *(label for p in passages for label in model.labels(p))], device=device()
        )

        def loss(network: Network, positions: Tensor) -> Tensor:
            # A window's last token cannot see what follows it, which in use it always can.
            return boundary_loss(network(stream[positions])[:, :-1], labels[positions[:, :-1]])

        def validate(network: Network, report: Progress) -> float:
            candidate = NetworkSegmenter(settings, model.vocabulary, network)
            return aupr(*pooled(predict_outcomes(candidate, fitting.validation, report)))

        course = Course(
            lambda rng: _windows(len(stream), rng),
            loss,
            int(fitting.tuned.get("epochs", self.epochs(len(stream)))),
            RATE,
            validate if can_validate(fitting) else None,
        )
        model.tuned = run_course(model.network, course, fitting.seed, training)
        model.tuned["threshold"] = choose_threshold(model, fitting, choosing)
        return model

    def restore(self, settings: SegmenterSettings, state: dict[str, Any], folder: Path) -> NetworkSegmenter:
        vocabulary = Vocabulary(state["words"])
        network = Network(settings, WordVectors(len(vocabulary), state["size"]), self.body)
        return NetworkSegmenter(settings, vocabulary, load_weights(network, folder))
