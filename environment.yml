# conda env create -f environment.yml && conda activate affectlib && affectlib build
# Run it in this folder. The minor versions are those of requirements.txt, where conda-forge has them.
name: affectlib
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - cachetools
  - filelock
  - ipykernel
  - joblib
  - jupyter-book=1.0.4
  - jupytext
  - lazy-loader
  - matplotlib-base=3.11
  - nbval
  - numpy=2.4
  - pandas=3
  - papermill
  - platformdirs
  - pooch
  - pyarrow-core
  - pysoundfile
  - pytest
  - pytest-xdist
  - python-xxhash
  - scikit-learn=1.9
  - scipy=1.17
  - seaborn-base=0.13
  - pip
  - pip:
      - --editable .[audio]
