name: tox
on: [push, pull_request]
permissions:
  contents: read

jobs:
  tox:
    name: ${{ matrix.env }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest]
        python: ["3.11"]
        # Windows itself, below, takes the place of the `wine` environment.
        env: [lint, py311, numpy-oldest, slow, lessons, opencv4, opencv5, sklearn, r, r-system, browser]
        include:
          - { os: ubuntu-latest, python: "3.12", env: py312 }
          - { os: ubuntu-latest, python: "3.13", env: py313 }
          - { os: ubuntu-latest, python: "3.14", env: py314 }
          - { os: macos-latest, python: "3.13", env: py313 }
          - { os: windows-latest, python: "3.13", env: py313 }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - if: matrix.env == 'r-system'
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends pandoc r-base-core r-cran-{fnn,lintr,rmarkdown,testthat}
      - run: python -m pip install tox
      - run: python -m tox -e ${{ matrix.env }} --skip-missing-interpreters false
