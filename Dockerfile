FROM python:3.13-slim AS build
COPY . /source
RUN python -m venv /opt/engram && /opt/engram/bin/pip install --no-cache-dir /source

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home engram && install -d -o engram -m 700 /data
COPY --from=build /opt/engram /opt/engram
# The embedding model is fetched at the first start, and kept in the volume.
ENV PATH=/opt/engram/bin:$PATH XDG_CACHE_HOME=/data/cache ENGRAM_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 10001
VOLUME /data
EXPOSE 8765
HEALTHCHECK --interval=10s --timeout=5s --start-period=5m \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8765/readyz')"]
CMD ["engram", "serve", "--host", "0.0.0.0", "--port", "8765", "--data-dir", "/data"]
