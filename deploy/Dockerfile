# From the repository's root: docker build -f deploy/Dockerfile -t webseam .

FROM python:3.13-slim AS build
RUN pip install --no-cache-dir uv
COPY pyproject.toml /source/
COPY packages /source/packages
RUN uv venv /opt/webseam \
    && uv pip install --python /opt/webseam --no-editable --compile-bytecode "/source/packages/webseam[all]"

FROM python:3.13-slim
COPY --from=build /opt/webseam /opt/webseam
RUN useradd --create-home --uid 10001 webseam
USER 10001
ENV PATH="/opt/webseam/bin:$PATH" WEBSEAM_GATEWAY_HOST=0.0.0.0
EXPOSE 8080
HEALTHCHECK --interval=10s --start-period=20s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8080/healthz', timeout=5)"]
ENTRYPOINT ["webseam"]
CMD ["serve"]
