# One image for the gateway and for every service. Models are fetched on first use, into /srv/cache.
FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir uv==0.14.0
# Such as "--extra ocr --extra jxl".
ARG EXTRAS=""
ENV UV_PROJECT_ENVIRONMENT=/opt/picmesh UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /source
# Dependencies first, so that a change to the source does not install them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project $EXTRAS
COPY README.md LICENSE ./
COPY shared shared
COPY services services
COPY gateway gateway
RUN uv sync --frozen --no-dev --no-editable $EXTRAS

FROM python:3.11-slim-bookworm
# A new named volume takes its owner from the folder that it covers.
RUN useradd --uid 10001 --home-dir /srv/cache --no-create-home picmesh \
    && install -d -o picmesh -g picmesh /srv/library /srv/blobs /srv/cache
COPY --from=build /opt/picmesh /opt/picmesh
ENV PATH=/opt/picmesh/bin:$PATH
ENV PICMESH_LIBRARY=/srv/library PICMESH_CACHE=/srv/cache HF_HOME=/srv/cache/huggingface
USER 10001:10001
EXPOSE 8377 50051
ENTRYPOINT ["picmesh"]
CMD ["serve", "--host", "0.0.0.0"]
