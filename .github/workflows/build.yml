name: Test and build

on: [push, pull_request]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.11"
      - run: ./dev test

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux, system: ubuntu-24.04 }
          - { target: windows, system: ubuntu-24.04 }
          - { target: macos, system: macos-latest }
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      - if: matrix.target != 'macos'
        uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
          init-shell: none
      - run: PATH="$RUNNER_TEMP/bin:$PATH" ./dev package ${{ matrix.target }}
      - if: matrix.target == 'linux'
        run: |
          sudo apt-get install -y xvfb ./dist/*.deb
          xvfb-run annsim self-test
      - if: matrix.target == 'macos'
        run: |
          dist/annsim.app/Contents/MacOS/annsim self-test
          ditto -c -k --keepParent dist/annsim.app dist/annsim-macos.zip
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/annsim[-_]*

  install-on-windows:
    needs: build
    runs-on: windows-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: windows
      - shell: pwsh
        run: |
          Start-Process (Get-Item *-setup.exe) -ArgumentList /S -Wait
          & "$env:LOCALAPPDATA\Programs\annsim\annsim-runtime\bin\annsim.exe" self-test
