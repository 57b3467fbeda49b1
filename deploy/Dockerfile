# Two images. `web` runs the web server and the light worker, and has no PyTorch. `models` runs any worker.
# Build from the repository's root: docker build --file deploy/Dockerfile --target web .

FROM python:3.11-slim AS wheel
WORKDIR /source
COPY . .
RUN pip wheel --no-deps --wheel-dir /dist . && python deploy/web_requirements.py > /dist/web.txt

FROM python:3.11-slim AS web
ENV PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1 TURNMARK_DATA_DIR=/data
# So that charts can name codes in Chinese, Japanese and Korean.
RUN apt-get update && apt-get install --yes --no-install-recommends fonts-noto-cjk && rm -r /var/lib/apt/lists
RUN useradd --uid 1000 --create-home turnmark && install --directory --owner turnmark --mode 700 /data
RUN --mount=from=wheel,source=/dist,target=/dist \
    pip install --requirement /dist/web.txt && pip install --no-deps /dist/*.whl
USER turnmark
EXPOSE 8000
ENTRYPOINT ["turnmark"]
CMD ["serve", "--host", "0.0.0.0", "--no-workers"]

FROM web AS models
USER root
RUN --mount=from=wheel,source=/dist,target=/dist \
    --mount=source=constraints.txt,target=/constraints.txt \
    pip install --constraint /constraints.txt /dist/*.whl
# The default encoder is part of the image, so proposals work where the model hub cannot be reached.
RUN --mount=source=deploy/fetch_encoder.py,target=/fetch_encoder.py \
    --mount=type=tmpfs,target=/hub \
    HF_HOME=/hub python /fetch_encoder.py /opt/encoder
# Any other model is fetched once, into the data volume.
ENV TURNMARK_ENCODER_FOLDER=/opt/encoder HF_HOME=/data/hub HF_HUB_DISABLE_TELEMETRY=1
USER turnmark
CMD ["worker", "--queue", "training"]
