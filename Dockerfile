FROM python:3.12-slim AS build
WORKDIR /source
RUN python -m venv /opt/hippocampus
COPY requirements.txt .
RUN /opt/hippocampus/bin/pip install --no-cache-dir --requirement requirements.txt
COPY . .
# With --build-arg EXTRA=postgres, the image also runs on PostgreSQL.
ARG EXTRA=server
RUN /opt/hippocampus/bin/pip install --no-cache-dir --constraint requirements.txt ".[${EXTRA}]"

FROM python:3.12-slim
RUN useradd --uid 10001 --home-dir /data --no-create-home hippocampus \
    && install --directory --owner hippocampus --mode 700 /data
COPY --from=build /opt/hippocampus /opt/hippocampus
ENV PATH=/opt/hippocampus/bin:$PATH \
    HIPPOCAMPUS_DATA=/data \
    HF_HOME=/data/models \
    PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8765
HEALTHCHECK --interval=30s --timeout=10s --start-period=2m \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8765/health', timeout=8)"]
CMD ["hippocampus", "serve", "--bind", "0.0.0.0:8765"]
