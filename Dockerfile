ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
WORKDIR /facewarp
COPY .ci/install-packages .ci/packages .ci/
RUN .ci/install-packages build studio
COPY .ci/install-studio .ci/
COPY src/studio/package.json src/studio/package-lock.json src/studio/
RUN .ci/install-studio
COPY . .
RUN make -j"$(nproc)" build/facewarp && docker/assemble-root /image && mkdir /store

FROM scratch
LABEL org.opencontainers.image.title="facewarp" \
      org.opencontainers.image.description="Rigs faces and clones expressions between 3D meshes" \
      org.opencontainers.image.licenses="GPL-3.0-or-later"
COPY --from=build /image /
COPY --from=build --chown=10001:10001 /store /var/lib/facewarp
# A number, so that Kubernetes can verify runAsNonRoot.
USER 10001:10001
# Listening on all addresses, the server starts only with FACEWARP_TOKEN, FACEWARP_TOKEN_FILE or FACEWARP_OPEN=1.
ENV PATH=/usr/local/bin:/usr/bin FACEWARP_HOST=0.0.0.0 FACEWARP_PORT=8080 FACEWARP_STORE=/var/lib/facewarp
VOLUME /var/lib/facewarp
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["facewarp", "health"]
ENTRYPOINT ["facewarp"]
CMD ["serve"]
