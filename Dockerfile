# docs/server.md says how to run this, and what has been tried.
FROM python:3.11-slim

# It answers to localhost, to any IP address, to a Space's own name, and to a Compose service called evaleco.
ENV EVALECO_ALLOWED_HOSTS=evaleco NUMBA_CACHE_DIR=/tmp/numba PYTHONUNBUFFERED=1
# For language models: --build-arg EXTRAS=server,llm
ARG EXTRAS=server

COPY . /src
RUN pip install --no-cache-dir "/src[${EXTRAS}]" && rm -rf /src && useradd --create-home --uid 1000 evaleco \
    && install -d -o evaleco /app /app/env
USER evaleco
# OpenEnv's sandboxes look for the manifest here.
WORKDIR /app/env
COPY openenv.yaml .

# Compiles both games into the image. On another kind of processor it compiles again, at start-up.
RUN python -c "from evaleco_env.apps.server.compiling import Scenario, warm_up; \
[warm_up(Scenario.of(game=game), {'provider': 'rl:pretrained'}) for game in ('v0', 'v1')]" \
    && chmod -R a+rwX /tmp/numba && cp -r /tmp/numba /app/numba

EXPOSE 8000
HEALTHCHECK --start-period=120s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]
# Numba reads only a cache that it can write to. OpenEnv's validator allows writing in an empty /tmp alone.
CMD ["sh", "-c", "test -d /tmp/numba || cp -r /app/numba /tmp; exec evaleco serve --host 0.0.0.0 --port 8000"]
