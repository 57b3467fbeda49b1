"""The models."""

from annotator.settings.environment import setting
from modelsvc.methods import DEFAULT_ENCODER

# Chosen by the operator, so that no user can make a worker fetch or read a model of their choosing.
ENCODER = setting("TURNMARK_ENCODER", DEFAULT_ENCODER)
_others = map(str.strip, setting("TURNMARK_OTHER_ENCODERS").split(","))
ENCODERS = list(dict.fromkeys([ENCODER, *filter(None, _others)]))
NAME_MODEL = setting("TURNMARK_NAME_MODEL", "dslim/bert-base-NER")
