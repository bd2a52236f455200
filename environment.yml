name: topicstudy
channels:
  - conda-forge
  - nodefaults
dependencies:
  # gensim has no build for Python 3.15, and only conda-forge has one for 3.14.
  - python=3.14
  - gensim=4.4.0
  - numpy=2.5.5  # Numba does not accept 2.6
  - scipy=1.18.1
  - pip
  - pip:
      # Notebooks and figures
      - jupyterlab==4.7.1
      - papermill==2.7.0
      - ipywidgets==8.1.9
      - plotly==7.3.0
      - kaleido==1.5.2
      # Models
      - bertopic==0.17.4
      - sentence-transformers==6.4.0
      - transformers==5.27.1
      - torch==2.16.0
      - umap-learn==0.6.1
      - hdbscan==0.8.44
      - scikit-learn==1.10.0
      - statsmodels==0.15.0
      - krippendorff==0.9.0
      # Words and files
      - simplemma==2.0.0
      - lemminflect==0.2.4
      - lxml==6.2.1
      - openpyxl==3.1.5
      - python-calamine==0.12.0
      - python-docx==1.2.0
      - pypdfium2==5.16.1
      - pyyaml==6.0.5
      - pydantic==2.14.4
      - pooch==1.9.0
      # Arrays, tables and tasks
      - numba==0.68.1
      - pandas==3.1.2
      - pyarrow==27.0.0
      - joblib==1.6.0
      - distributed==2027.1.0
      - tqdm==4.70.2
      # Checks
      - pytest==9.2.0
      - ruff==0.17.9
      - mypy==2.5.0
      - playwright==1.66.1
      - hatchling==1.33.0
      - -e .
