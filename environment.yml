name: topicstudy
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  # Notebooks and figures
  - jupyterlab=4.6.4
  - papermill=2.7.0
  - ipywidgets=8.1.9
  - plotly=7.1.0
  - python-kaleido=1.5.0
  # Models
  - gensim=4.4.0
  - sentence-transformers=5.3.0
  - transformers=4.57.6
  - pytorch-cpu=2.13.0
  - umap-learn=0.5.12
  - hdbscan=0.8.41
  - scikit-learn=1.9.1
  # Arrays, tables and files
  - numba=0.68.0
  - numpy=2.5.4
  - scipy=1.18.1
  - pandas=3.0.6
  - pyarrow=25.0.0
  - joblib=1.6.0
  - tqdm=4.70.1
  - pooch=1.9.0
  - openpyxl=3.1.5
  - lxml=6.1.3
  - pyyaml=6.0.3
  # Checks
  - pytest=9.1.1
  - ruff=0.16.9
  - mypy=1.20.0
  - pip:
      - bertopic==0.17.4
      - simplemma==2.0.0
      - lemminflect==0.2.3
      - pydantic==2.14.4
      - python-calamine==0.12.0
      - python-docx==1.2.0
      - pypdfium2==5.16.1
      - krippendorff==0.9.0
      - statsmodels==0.15.0
      - playwright==1.66.1
      - distributed==2026.11.0
      - hatchling==1.33.0
      - -e .
