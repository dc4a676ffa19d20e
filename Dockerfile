# docs/server.md says how to run this, and what has been tried.
FROM python:3.11-slim

ENV NUMBA_CACHE_DIR=/home/evaleco/numba PYTHONUNBUFFERED=1
# For language models: --build-arg EXTRAS=server,llm
ARG EXTRAS=server

COPY . /src
RUN pip install --no-cache-dir "/src[${EXTRAS}]" && rm -rf /src && useradd --create-home --uid 1000 evaleco
USER evaleco
WORKDIR /home/evaleco

# Compiles both games into the image. On another kind of processor it compiles again, at start-up.
RUN evaleco grade --task incumbent --policy rl:pretrained && evaleco grade --task provider_v1 --policy blind

EXPOSE 8000
HEALTHCHECK --start-period=120s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]
CMD ["evaleco", "serve", "--host", "0.0.0.0", "--port", "8000"]
