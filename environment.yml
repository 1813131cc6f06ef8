# For Binder and conda. conda supplies PyTorch's small CPU build; pip supplies the rest, at the versions that make uses.
name: infantlib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pytorch-cpu=2.14.1
  - pip
  - pip:
      - --constraint requirements.txt
      - --editable .[book,cluster]
      - jupyterlab>=4.5,<4.6 # later ones do not load this jupyterlab-myst
      - jupyterlab-myst==2.7.0
