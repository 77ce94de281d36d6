"""Edit a copy of the project as docs/extending.md says, and give it Proben1's files."""

import hashlib
import re

import numpy as np
import yaml
from helpers import ROOT, extract_code_blocks, write_proben1

from ensemble_boundaries.datasets.catalogue import DATA_SETS
from ensemble_boundaries.datasets.proben1 import format_canonical_csv

_PAGE = ROOT / "docs/extending.md"


def add_synthetic_proben1(project, names):
    """Write synthetic versions of these sets, which the catalogue then accepts.

    Return their directory.
    """
    rng = np.random.default_rng(0)
    catalogue = project / "src/ensemble_boundaries/datasets/catalogue.py"
    for name in names:
        one_hot = np.tile(np.eye(DATA_SETS[name].n_classes), (20, 1))
        features = one_hot + rng.normal(0, 0.05, one_hot.shape)
        rows = format_canonical_csv(np.hstack([features, one_hot]))
        write_proben1(project / "mirror", name, rows, one_hot.shape[1])
        digest = hashlib.sha256(rows.encode()).hexdigest()
        catalogue.write_text(
            catalogue.read_text().replace(DATA_SETS[name].rows_sha256, digest)
        )
    return project / "mirror"


def apply_recipes(project):
    """Make every edit on the page, and return the config of its data set."""
    for language, text in extract_code_blocks(_PAGE):
        if text.startswith("# config/config.yaml"):
            path = project / "config/config.yaml"
            defaults = yaml.safe_load(path.read_bytes())
            defaults["margins"] |= yaml.safe_load(text)["margins"]
            path.write_text(yaml.safe_dump(defaults, sort_keys=False))
        elif language == "yaml":
            config = yaml.safe_load(text)
        else:
            path = project / "src/ensemble_boundaries" / text.split()[1]
            with path.open("a") as module:
                module.write(text)
    with (project / "paper/sections/conclusion.tex").open("a") as section:
        section.write(re.search(r"`(That the vote.*)`", _PAGE.read_text("utf-8"))[1])
    return config
