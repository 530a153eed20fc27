name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: macos-latest
    timeout-minutes: 60
    env:
      TARGETS: aarch64-apple-darwin x86_64-apple-darwin
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - name: Build
        run: |
          mkdir dist
          for target in $TARGETS; do
            rustup target add "$target"
            cargo build --release --locked --target "$target" --bin apple-docs --bin apple-docs-mcp
            # No version in the name, so that a link to the latest release keeps working.
            tar -czf "dist/apple-docs-$target.tar.gz" -C "target/$target/release" apple-docs apple-docs-mcp
          done
          cd dist
          shasum -a 256 -- *.tar.gz > SHA256SUMS
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
