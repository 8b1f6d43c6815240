# Build from the repository root: docker build -f docker/Dockerfile -t tkr-search .

# The full image has a compiler, for dependencies that have no wheel on this platform.
FROM python:3.11-bookworm AS build
RUN python -m venv /opt/tkr
COPY . /source
RUN --mount=type=cache,target=/root/.cache/pip /opt/tkr/bin/pip install "/source[web]"

FROM python:3.11-slim-bookworm
COPY --from=build /opt/tkr /opt/tkr
# A new volume takes the mode of the folder that it covers, and any user id may need to write models.
RUN useradd --create-home --uid 1000 tkr && install -d -m 1777 /models /data
ENV PATH=/opt/tkr/bin:$PATH HF_HOME=/models TKR_CACHE=/models/tkr PYTHONUNBUFFERED=1
USER tkr
WORKDIR /data
ENTRYPOINT ["tkr"]
CMD ["--help"]
