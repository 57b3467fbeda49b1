"""The science: plain values in and out, with no Django and no Celery."""

import os

# By default torch's threads spin while they wait for each other. When a web server or another worker has
# one of the cores, that makes training many times slower. It is read once, as torch loads.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
# Fetching a model is all that is said to the hub: no usage reports, and no request that it convert one.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
# Otherwise transformers fetches compiled code from the hub for a graphics card, and runs it.
os.environ["USE_HUB_KERNELS"] = "NO"
