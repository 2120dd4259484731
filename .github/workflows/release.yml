name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  DENO_VERSION: 2.9.6

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  build:
    # On a Mac, so that the macOS binaries are signed by the system that will check them.
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: ${{ env.DENO_VERSION }}
      - name: Check that the tag is the version
        run: test "$GITHUB_REF_NAME" = "v$(jq --raw-output .version deno.json)"
      - run: deno task compile --mcpb
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: |
            dist/trilium-mcp-*
            dist/SHA256SUMS

  smoke:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-latest, binary: linux-x64 }
          - { runner: ubuntu-24.04-arm, binary: linux-arm64 }
          - { runner: macos-15-intel, binary: macos-x64 }
          - { runner: macos-latest, binary: macos-arm64 }
          - { runner: windows-latest, binary: windows-x64.exe }
    runs-on: ${{ matrix.runner }}
    env:
      TEST_BINARY: dist/trilium-mcp-${{ matrix.binary }}
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: ${{ env.DENO_VERSION }}
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - name: Use the binary as an MCP client would
        shell: bash
        run: |
          chmod +x "$TEST_BINARY"
          deno test --allow-all --no-check tests/e2e/binary_test.ts

  publish:
    needs: [ci, smoke]
    runs-on: ubuntu-latest
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: ${{ env.DENO_VERSION }}
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --generate-notes --verify-tag
        env:
          GH_TOKEN: ${{ github.token }}
      - run: deno publish
