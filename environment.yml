# In this folder: conda env create -f environment.yml, conda activate affectlib, affectlib build
# Some versions are older than those in requirements.txt, where conda-forge lags behind PyPI.
name: affectlib
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.14
  - beautifulsoup4=4.15.0
  - filelock=4.2.0
  - ipykernel=7.4.0
  - joblib=1.6.0
  - jupyter-book=1.0.4.post1
  - jupyterlab=4.6.4
  - jupytext=1.19.1
  - lazy-loader=0.6
  - matplotlib-base=3.11.2
  - nbval=0.11.0
  - numpy=2.5.5
  - pandas=3.0.6
  - papermill=2.7.0
  - platformdirs=4.13.0
  - pooch=1.9.0
  - psutil=7.2.2
  - pyarrow=24.0.0  # openSMILE needs Parquet, which pyarrow-core lacks
  - pysoundfile=0.14.0
  - pytest=9.1.1
  - pytest-xdist=3.8.0
  - python-xxhash=3.6.0
  - scikit-learn=1.9.0
  - scipy=1.18.1
  - seaborn-base=0.13.2
  - tqdm=4.70.1
  - pip
  - pip:
      - cyclopts==5.11.0
      - mido==1.3.3
      - opensmile==2.6.0
      - praat-parselmouth==0.4.7
      - --editable .
