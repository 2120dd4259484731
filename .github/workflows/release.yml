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
      - name: Make the npm package and the MCP registry's entry
        run: |
          deno task pack
          cd dist && shasum --algorithm 256 trilium-mcp-*.tgz >> SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: |
            dist/trilium-mcp-*
            dist/server.json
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
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Use the npm package
        shell: bash
        run: TEST_TARBALL=$(echo dist/*.tgz) deno test --allow-all --no-check tests/e2e/npm_test.ts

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

  publish-npm:
    needs: [ci, smoke]
    runs-on: ubuntu-latest
    permissions:
      id-token: write
    steps:
      # Its npm logs in as a trusted publisher, with no stored token.
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: npm publish --access public ./dist/trilium-mcp-*.tgz

  # A job of its own, so that it can be run again if npm does not show the package yet.
  publish-mcp-registry:
    needs: publish-npm
    runs-on: ubuntu-latest
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - name: Get the registry's publisher
        run: gh release download --repo modelcontextprotocol/registry --pattern mcp-publisher_linux_amd64.tar.gz --output - | tar xz
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
      - run: ./mcp-publisher login github-oidc
      - run: ./mcp-publisher publish
