# From the project's top folder: docker build -f docker/Dockerfile -t voxsync .
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
# The compilers are a layer of their own, which outlasts changes to the code.
COPY dev ./
RUN ./dev tools
COPY . .
RUN ./dev package

FROM ${BASE}
COPY --from=build /src/build-package/voxsync_*.deb /tmp/
# The user's number is fixed, so that a volume still fits after an upgrade.
RUN groupadd --gid 7464 voxsync && \
    useradd --uid 7464 --gid voxsync --home-dir /var/lib/voxsync --shell /usr/sbin/nologin voxsync && \
    apt-get -qq update && \
    DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends /tmp/voxsync_*.deb && \
    apt-get clean && rm -rf /var/lib/apt/lists/* /tmp/*.deb
USER 7464:7464
WORKDIR /var/lib/voxsync
VOLUME /var/lib/voxsync
ENV VOXSYNC_LISTEN=0.0.0.0:7464
EXPOSE 7464
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s CMD ["voxsync", "health", "--timeout", "5"]
CMD ["voxsyncd"]
