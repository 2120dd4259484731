# Deno compiles for any system, so this stage need not be emulated.
FROM --platform=$BUILDPLATFORM denoland/deno:2.9.6 AS build
ARG TARGETARCH
WORKDIR /source
COPY deno.json deno.lock ./
COPY scripts scripts
COPY src src
RUN system="linux-$(echo "$TARGETARCH" | sed s/amd64/x64/)" \
  && deno task compile "$system" \
  && mv "dist/trilium-mcp-$system" /trilium-mcp

# glibc and little else: no shell and no package manager.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /trilium-mcp /trilium-mcp
USER 65532:65532
ENV MCP_TRANSPORT=http HOST=0.0.0.0 PORT=6969
EXPOSE 6969
HEALTHCHECK --interval=30s --timeout=5s --start-period=5s CMD ["/trilium-mcp", "health"]
ENTRYPOINT ["/trilium-mcp"]
