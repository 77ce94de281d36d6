"""Catalogue of the built-in datasets that a config can name."""

from typing import Literal, NamedTuple

from .sources import DataSource, GaussianSource, Proben1Source, UserTableSource


class DatasetInfo(NamedTuple):
    """Metadata of a dataset, available without loading it.

    Attributes
    ----------
    label : str
        Display name in figures and in the report.
    description : str
        Text for the report: the meaning of class 1, and credit for the data.
    kind : {"proben1", "gaussian", "table"}
        Storage format. "table" is a user's table.
    n_classes : int
        Number of classes.
    has_duplicates : bool
        Whether some patterns have identical inputs.
    file_sha256 : str
        Checksum of Proben1's original `.dt` file.
    rows_sha256 : str
        Checksum of the rows in canonical form; see `proben1.format_canonical_csv`.
    """

    label: str
    description: str = ""
    kind: Literal["proben1", "gaussian", "table"] = "proben1"
    n_classes: int = 2
    has_duplicates: bool = False
    file_sha256: str = ""
    rows_sha256: str = ""


DATA_SETS = {
    "cancer": DatasetInfo(
        label="Cancer",
        description="Class 1 is benign. W. H. Wolberg collected them at the University "
        "of Wisconsin Hospitals (Mangasarian and Wolberg, SIAM News 23(5), 1990).",
        has_duplicates=True,
        file_sha256="5b52fa97d1db5af5f4b31563ae19c536abb500f36012623b61ec1ec149d634c9",
        rows_sha256="1fb304affc0d75d0e7cb001adf3b381c69e8bbbe043619eb902323ad7504b788",
    ),
    "card": DatasetInfo(
        label="Card",
        description="Class 1 is an approved credit card. J. R. Quinlan donated them "
        "to UCI.",
        file_sha256="8f40ae157636053793e5ff0b4534ef177a8e46facbb23f6671a5ca0a4911dfb3",
        rows_sha256="0c52cd924b03339919ca6315dee72bcc56de933c65bf4b21bad4d725e32a7aae",
    ),
    "diabetes": DatasetInfo(
        label="Diabetes",
        description="Class 1 is diabetic. They come from the National Institute of "
        "Diabetes and Digestive and Kidney Diseases, and were donated by V. Sigillito.",
        file_sha256="861ce702681972348e0b9337485fb5c08f66616ed8eb50423498f817dd32ea1e",
        rows_sha256="e54846661cab56a166c47b87e99e308ca93633badc401e54509dc32d01787249",
    ),
    "gaussian": DatasetInfo(label="Gaussian", kind="gaussian"),
    "glass": DatasetInfo(
        label="Glass",
        n_classes=6,
        has_duplicates=True,
        file_sha256="9d6181819d162c766e2924012c9654d154b45af97690286635e25d3cb75ccc88",
        rows_sha256="7d4629a1321429fdc927c06866f3e701c6823ff9207911917a11053f5e56ec62",
    ),
    "heart": DatasetInfo(
        label="Heart",
        description="Class 1 has no narrowed vessel. A. Janosi (Budapest), "
        "W. Steinbrunn (Zurich), M. Pfisterer (Basel) and R. Detrano (Long Beach and "
        "Cleveland) collected them.",
        has_duplicates=True,
        file_sha256="99d1d2069241709ca3371a341539f920086f0c8ae55683153c5d71714e802c62",
        rows_sha256="44e3a02d168bafb94b25a14f3634691f2927847e6cfbef5c030b6cc4e7875e08",
    ),
    "soybean": DatasetInfo(
        label="Soybean",
        n_classes=19,
        has_duplicates=True,
        file_sha256="411d1e0f3789d64057e7f9e4bc265029a88f6ff16a84e6d3555cdce9d67214d0",
        rows_sha256="1b8cf7b0a79886e0e6a87a139b98b5b9dbbd5a9c39ede2caffdd6609f0cc8352",
    ),
    "thyroid": DatasetInfo(
        label="Thyroid",
        n_classes=3,
        has_duplicates=True,
        file_sha256="9bb69756a08b96d8ca51823ee8ad53379b702ab5bdc21b43f44af80e68f82e97",
        rows_sha256="e437264201fc8bffc66963c6d111acd74050d53e890555779397edb82851b655",
    ),
}

WINDEATT_DATASETS = ("cancer", "diabetes", "gaussian")
"""Names of the datasets in Windeatt's paper."""


def make_user_table_info(name: str) -> DatasetInfo:
    """Create the catalogue entry for a user's table.

    Parameters
    ----------
    name : str
        Key of the table under `own_tables` in the config.

    Returns
    -------
    DatasetInfo
        An entry of kind "table".
    """
    description = "This is your own table. Class 1 is the label that sorts last."
    return DatasetInfo(label=name, description=description, kind="table")


def make_data_source(name: str, dataset: DatasetInfo) -> DataSource:
    """Create the source that loads a dataset's file.

    Parameters
    ----------
    name : str
        Name of the dataset in the config.
    dataset : DatasetInfo
        Catalogue entry of the dataset.

    Returns
    -------
    DataSource
        The source that matches `dataset.kind`.
    """
    if dataset.kind == "gaussian":
        return GaussianSource()
    if dataset.kind == "table":
        return UserTableSource(name, group=name)
    return Proben1Source(name, dataset.n_classes)
