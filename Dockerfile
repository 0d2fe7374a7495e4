ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
WORKDIR /facewarp
COPY .ci/install-packages .ci/packages .ci/
RUN .ci/install-packages build studio
COPY .ci/install-studio .ci/
COPY src/studio/package.json src/studio/package-lock.json src/studio/
RUN .ci/install-studio
COPY . .
RUN make -j"$(nproc)" build/facewarp && strip build/facewarp

FROM ${BASE}
LABEL org.opencontainers.image.title="facewarp" \
      org.opencontainers.image.description="Clones facial expressions between 3D meshes" \
      org.opencontainers.image.licenses="GPL-3.0-or-later"
COPY .ci/install-packages .ci/packages /tmp/ci/
RUN /tmp/ci/install-packages runtime \
    && apt-get clean \
    && rm -rf /tmp/ci /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /var/lib/facewarp --shell /usr/sbin/nologin facewarp \
    && install -d -o facewarp -g facewarp /var/lib/facewarp
COPY LICENSE /usr/share/doc/facewarp/
COPY --from=build /facewarp/build/facewarp /usr/local/bin/
# A number, so that Kubernetes can verify runAsNonRoot.
USER 10001:10001
ENV FACEWARP_HOST=0.0.0.0 FACEWARP_PORT=8080 FACEWARP_STORE=/var/lib/facewarp
VOLUME /var/lib/facewarp
EXPOSE 8080
ENTRYPOINT ["facewarp"]
CMD ["serve"]
