name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - {os: ubuntu-22.04, target: x86_64-unknown-linux-gnu, binary: labctl}
          - {os: macos-latest, target: aarch64-apple-darwin, binary: labctl}
          - {os: windows-latest, target: x86_64-pc-windows-msvc, binary: labctl.exe}
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      BINARY: ${{ matrix.binary }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install stable --profile minimal --target "$TARGET"
      - run: cargo +stable build --release --locked --package labctl --target "$TARGET"
      - name: Check that it runs, and pack it
        run: |
          cp "target/$TARGET/release/$BINARY" .
          "./$BINARY" validate -f examples/labs/ospf/lab.yaml
          tar -czf "labctl-$GITHUB_REF_NAME-$TARGET.tar.gz" "$BINARY" LICENSE README.md CHANGELOG.md
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: labctl-*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Publish the archives with their checksums
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum labctl-*.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes labctl-*.tar.gz SHA256SUMS
