name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

env:
  DENO_VERSION: 2.9.6

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: ${{ env.DENO_VERSION }}
      - run: deno task check
      - run: deno task test
      - run: deno publish --dry-run

  trilium:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        version: [v0.101.1, latest]
    env:
      TRILIUM_TEST_URL: http://127.0.0.1:8080
      TRILIUM_TEST_PASSWORD: only-for-this-run
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: ${{ env.DENO_VERSION }}
      # On the host's network, because Trilium fetches images from the tests' own servers.
      - run: docker run --detach --name trilium --network host triliumnext/trilium:${{ matrix.version }}
      - name: Create a document and a token
        shell: bash
        run: |
          call() { curl --fail --silent --show-error --retry 30 --retry-delay 2 --retry-all-errors "$TRILIUM_TEST_URL/$1" "${@:2}"; }
          call api/setup/new-document --request POST
          call set-password --data "password1=$TRILIUM_TEST_PASSWORD" --data "password2=$TRILIUM_TEST_PASSWORD"
          token=$(call etapi/auth/login --json "{\"password\": \"$TRILIUM_TEST_PASSWORD\"}" | jq --raw-output .authToken)
          # Trilium adds its help notes a little after the setup.
          call etapi/notes/_help --header "Authorization: $token" --output /dev/null
          echo "TRILIUM_TEST_TOKEN=$token" >> "$GITHUB_ENV"
      # One file at a time: the calendar, the inbox and the protected session are shared.
      - run: deno test --allow-all --no-check tests/contract tests/tools
      - if: failure()
        run: docker logs trilium

  silverbullet:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        version: [2.9.0, latest]
    env:
      SB_TEST_URL: http://127.0.0.1:3000
      SB_TEST_TOKEN: only-for-this-run
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: ${{ env.DENO_VERSION }}
      - name: Start SilverBullet
        run: |
          docker run --detach --name silverbullet --publish 127.0.0.1:3000:3000 \
            --env "SB_USER=ci:$SB_TEST_TOKEN" --env "SB_AUTH_TOKEN=$SB_TEST_TOKEN" \
            ghcr.io/silverbulletmd/silverbullet:${{ matrix.version }}
          curl --fail --silent --show-error --retry 30 --retry-delay 2 --retry-all-errors "$SB_TEST_URL/.ping"
      - run: deno test --allow-all --no-check tests/contract tests/tools
      - if: failure()
        run: docker logs silverbullet

  image:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: docker build --tag trilium-mcp .
      - name: Start it and run its health check
        run: |
          docker run --detach --name mcp --read-only --cap-drop ALL --publish 127.0.0.1:6969:6969 \
            --env TRILIUM_URL=http://127.0.0.1:8080 --env TRILIUM_TOKEN=unused \
            --env "MCP_AUTH_TOKEN=$(docker run --rm trilium-mcp token)" trilium-mcp
          curl --fail --silent --show-error --retry 15 --retry-delay 1 --retry-all-errors http://127.0.0.1:6969/health
          docker exec mcp /trilium-mcp health
