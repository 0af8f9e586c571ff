FROM python:3.12-slim
# xllamacpp links OpenMP, which the slim image lacks.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/*
COPY . /source
RUN pip install --no-cache-dir -c /source/constraints.txt '/source[all]' \
    && useradd --create-home synergy \
    && install -d -o synergy /home/synergy/.synergy /home/synergy/.cache
USER synergy
WORKDIR /home/synergy
ENTRYPOINT ["synergy"]
