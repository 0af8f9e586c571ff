FROM python:3.12-slim
COPY . /source
RUN pip install --no-cache-dir -c /source/constraints.txt '/source[all]' \
    && useradd --create-home synergy \
    && install -d -o synergy /home/synergy/.synergy /home/synergy/.cache
USER synergy
WORKDIR /home/synergy
ENTRYPOINT ["synergy"]
