# Deno compiles for any system, so this stage need not be emulated.
FROM --platform=$BUILDPLATFORM denoland/deno:2.9.6 AS build
ARG TARGETARCH
WORKDIR /source
COPY deno.json deno.lock ./
COPY scripts scripts
COPY src src
RUN system="linux-$(echo "$TARGETARCH" | sed s/amd64/x64/)" \
  && deno task compile "$system" \
  && mv "dist/trilium-mcp-$system" /trilium-mcp \
  && mkdir /state

# glibc and little else: no shell and no package manager.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /trilium-mcp /trilium-mcp
# A new volume takes the owner of the folder that it is mounted on.
COPY --from=build --chown=65532:65532 /state /state
VOLUME /state
USER 65532:65532
# With a read-only root, SQLite has no other place for its temporary files.
ENV MCP_TRANSPORT=http HOST=0.0.0.0 PORT=6969 MCP_STATE_DIR=/state SQLITE_TMPDIR=/state
EXPOSE 6969
HEALTHCHECK --interval=30s --timeout=5s --start-period=5s CMD ["/trilium-mcp", "health"]
ENTRYPOINT ["/trilium-mcp"]
