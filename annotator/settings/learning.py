"""The models."""

from annotator.settings.environment import env
from modelsvc.methods import DEFAULT_ENCODER

# Chosen by the operator, so that no user can make a worker fetch or read a model of their choosing.
ENCODER = env.str("TURNMARK_ENCODER", default=DEFAULT_ENCODER)
ENCODERS = list(dict.fromkeys([ENCODER, *env.list("TURNMARK_OTHER_ENCODERS", default=[])]))
NAME_MODEL = env.str("TURNMARK_NAME_MODEL", default="dslim/bert-base-NER")
