"""Nasreen's network: a BiLSTM with attention over an utterance's words, under an LSTM over utterances."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from modelsvc.corpus import ROLES
from modelsvc.examples import Dialogue
from modelsvc.methods import TaggerSettings
from modelsvc.neural.devices import device
from modelsvc.neural.dropout import SequenceDropout
from modelsvc.neural.words import WordVectors

WORD_UNITS, CONTEXT_UNITS, TAG_SIZE, SPEAKER_SIZE = 64, 128, 32, 8
DROPOUT = 0.3
WORD_DROPOUT = 0.2
# The share of earlier tags hidden in training, so that the network does not lean on tags that in use
# will be its own guesses.
TAG_DROPOUT = 0.3
# Utterances are padded only to the longest in their bucket.
BUCKETS = (4, 12, 24, 48)
# Stands for "no tag" and "no utterance". Tables that it indexes have a last row for it.
NONE = -1


class Script:
    """Dialogues laid end to end, with each utterance's window: those before it, then itself."""

    def __init__(self, dialogues: Sequence[Dialogue], inputs: Sequence[Tensor], context: int) -> None:
        self.utterances = [utterance for dialogue in dialogues for utterance in dialogue.utterances]
        self.inputs = inputs
        places = np.array([place for dialogue in dialogues for place in range(len(dialogue.utterances))])
        back = np.arange(context, -1, -1)
        windows = np.where(places[:, None] >= back, np.arange(len(places))[:, None] - back, NONE)
        names: dict[str, int] = {}
        speakers = np.array([names.setdefault(u.speaker, len(names)) for u in self.utterances])
        roles = np.array([ROLES.index(u.role) + 1 if u.role in ROLES else 0 for u in self.utterances])
        # Names mean nothing in another session. The role carries over, and so does a change of speaker.
        voices = 1 + 2 * roles[windows] + (speakers[windows] == speakers[:, None])
        self.windows = torch.from_numpy(windows).to(device())
        self.voices = torch.from_numpy(np.where(windows == NONE, 0, voices)).to(device())


class Hierarchy(nn.Module):
    def __init__(self, settings: TaggerSettings, words: WordVectors | None, size: int, codes: int) -> None:
        super().__init__()
        self.words, self.size = words, size
        self.dropout = nn.Dropout(DROPOUT)
        self.word_dropout = SequenceDropout(WORD_DROPOUT)
        # Two one-way LSTMs, each with the padding last, equal a packed BiLSTM and are far quicker on a CPU.
        self.forwards = nn.LSTM(size, WORD_UNITS, batch_first=True)
        self.backwards = nn.LSTM(size, WORD_UNITS, batch_first=True)
        self.attention = nn.Sequential(
            nn.Linear(2 * WORD_UNITS, WORD_UNITS), nn.Tanh(), nn.Linear(WORD_UNITS, 1)
        )
        self.tags = nn.Embedding(codes + 1, TAG_SIZE) if settings.reads_tags else None
        self.voices = nn.Embedding(3 + 2 * len(ROLES), SPEAKER_SIZE) if settings.speaker else None
        joined = 2 * WORD_UNITS + TAG_SIZE * settings.reads_tags + SPEAKER_SIZE * settings.speaker
        self.context = nn.LSTM(joined, CONTEXT_UNITS, batch_first=True)
        self.output = nn.Linear(CONTEXT_UNITS, codes)
        for table in filter(None, (self.tags, self.voices)):
            nn.init.normal_(table.weight, std=0.2)

    def read_padded(self, inputs: Sequence[Tensor]) -> Tensor:
        """A vector for each utterance, from its word ids or its contextual vectors."""
        padded = pad_sequence(list(inputs), batch_first=True).to(device())
        vectors = self.word_dropout(self.words(padded) if self.words else padded.float())
        lengths = torch.tensor([len(own) for own in inputs], device=padded.device)[:, None]
        places = torch.arange(padded.shape[1], device=padded.device)
        padding = places >= lengths
        mirror = torch.where(padding, places, lengths - 1 - places)
        mirror = (mirror + len(places) * torch.arange(len(inputs), device=padded.device)[:, None]).flatten()

        def reverse(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirror).view(values.shape)

        states = torch.cat([self.forwards(vectors)[0], reverse(self.backwards(reverse(vectors))[0])], -1)
        weights = self.attention(states).masked_fill(padding[..., None], -torch.inf).softmax(1)
        pooled: Tensor = (weights * states).sum(1)
        return pooled

    def read(self, inputs: Sequence[Tensor]) -> Tensor:
        """The same as `read_padded`, in buckets of like length."""
        buckets = np.searchsorted(BUCKETS, [len(own) for own in inputs])
        groups = [np.flatnonzero(buckets == bucket).tolist() for bucket in np.unique(buckets)]
        vectors = torch.cat([self.read_padded([inputs[index] for index in group]) for group in groups])
        return vectors[torch.from_numpy(np.argsort(np.concatenate(groups)))]

    def forward(self, vectors: Tensor, script: Script, targets: Tensor, tags: Tensor) -> Tensor:
        """Logits for the targets, from their windows' (targets, window, size) vectors and all the tags."""
        windows = script.windows[targets]
        parts = [self.dropout(vectors) * (windows != NONE)[..., None]]
        if self.tags:
            hidden = windows == NONE
            hidden[:, -1] = True
            if self.training:
                hidden |= torch.rand(hidden.shape, device=hidden.device) < TAG_DROPOUT
            parts.append(self.tags(tags[windows].masked_fill(hidden, NONE) % self.tags.num_embeddings))
        if self.voices:
            parts.append(self.voices(script.voices[targets]))
        logits: Tensor = self.output(self.dropout(self.context(torch.cat(parts, -1))[0][:, -1]))
        return logits
