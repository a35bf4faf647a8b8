# One image for Dagster, the Celery workers, MLflow and the reports. Its context is the repository's root.
FROM python:3.11-slim

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONUNBUFFERED=1

# The default build of torch brings several gigabytes of CUDA.
RUN pip install --no-deps --index-url https://download.pytorch.org/whl/cpu torch==2.13.0

COPY pyproject.toml README.md constraints.txt /build/
COPY hg_platform /build/hg_platform
RUN pip install --constraint /build/constraints.txt "/build[production]" && rm -r /build

RUN useradd --uid 10001 --create-home hg && install -d -o hg -g hg /srv/dagster /srv/home
USER hg
WORKDIR /srv/dagster
