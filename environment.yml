name: ensemble-boundaries
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - tectonic
  - pip:
      # As constraints, since the lock's tensorflow-cpu must not be installed beside tensorflow.
      - -c requirements.txt
      - tensorflow==2.22.1
      - -e .[dev]
