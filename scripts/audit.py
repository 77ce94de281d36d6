"""Recompute the abstract's numbers from the published rows, without the package.

Usage: python scripts/audit.py [TEXT], where TEXT is a file, by default the README.
"""

import hashlib
import sys
from pathlib import Path

import pandas as pd
from scipy import stats

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "data/reference"
NUMBER_WORDS = ["none", "one", "two", "three", "four", "five"]


def read_bytes(path: Path) -> bytes:
    """Read a file, or exit with a one-line message."""
    try:
        return path.read_bytes()
    except OSError as error:
        sys.exit(f"{path}: {error.strerror}.")


def read_table(name: str) -> pd.DataFrame:
    """Read a published table, or exit if it does not match its committed checksum."""
    file = f"training/{name}.csv.gz"
    checksum = hashlib.sha256(read_bytes(REFERENCE / file)).hexdigest()
    checksum_lines = read_bytes(REFERENCE / "checksums.sha256").splitlines()
    if f"{checksum}  {file}".encode() not in checksum_lines:
        sys.exit(f"{REFERENCE / file} does not match checksums.sha256: one is damaged.")
    return pd.read_csv(REFERENCE / file)


def read_rows(name: str) -> pd.DataFrame:
    """Read a file of published rows, with test errors in percentage points."""
    rows = read_table(name)
    rows[["vote", "member"]] = 100 * rows[["test_vote", "test_base"]]
    # The first recursion leaves nothing out, so it shows no effect.
    return rows[rows.recursion > 1]


def compute_gains(
    rows: pd.DataFrame, method: str = "ics", unit: str = "repeat"
) -> pd.Series:
    """Return the error with k = ∞ minus that of `method`, for each `unit`."""
    errors = rows.pivot_table("vote", index=unit, columns="method")
    return (errors["nothing"] - errors[method]).dropna()


def format_interval(samples: pd.Series, unit: str = "points", decimals: int = 2) -> str:
    """Format the mean and its 95 % t interval as the abstract does."""
    low, high = stats.ttest_1samp(samples, 0).confidence_interval()
    values = (samples.mean(), low, high)
    mean, low, high = (f"{value:.{decimals}f}" for value in values)
    return f"{mean} {unit} ({low} to {high})".replace("-", "−")


contrasts = pd.concat(
    read_rows(f"contrasts.{name}") for name in ("cancer", "diabetes", "gaussian")
)
cancer = contrasts.query("dataset == 'cancer'")
phrases = []

# The gain along Windeatt's cancer chain. Fewer than 8 epochs are tested separately.
chain = cancer.query("part == 'chain' and epochs >= 8")
by_reading = {name: compute_gains(rows) for name, rows in chain.groupby("reading")}
t_tests = [stats.ttest_1samp(gains, 0) for gains in by_reading.values()]
n_gaining = sum(test.confidence_interval().low > 0 for test in t_tests)
phrases.append(
    f"under {NUMBER_WORDS[n_gaining]} of {NUMBER_WORDS[len(t_tests)]} readings"
)
phrases.append(f"falls by {format_interval(by_reading['forced_sign'])}")

# The fraction of the overfitting that is removed, with a delta-method interval.
overfitting_chain = cancer.query("part == 'overfitting' and reading == 'forced_sign'")
controls = overfitting_chain.query("method == 'nothing'")
control_errors = controls.pivot_table("vote", "repeat", "epochs")
epochs = control_errors.columns
overfitting = control_errors[epochs.max()] - control_errors[epochs.min()]
is_longest = overfitting_chain.epochs == overfitting_chain.epochs.max()
removed = compute_gains(overfitting_chain[is_longest])
# A repeat in which both are 0 carries no information, and the report drops it too.
is_informative = (removed != 0) | (overfitting != 0)
removed = removed[is_informative]
overfitting = overfitting[is_informative]
fraction = removed.sum() / overfitting.sum()
linearised = fraction + (removed - fraction * overfitting) / overfitting.mean()
phrases.append(f"removes {format_interval(100 * linearised, '%', 0)}")

# On the new benchmark sets, each data set is one sample.
classic = read_rows("panel.classic")
forced = classic.query("noise == 0 and reading == 'forced_sign'")
phrases.append(f"there it is {format_interval(compute_gains(forced, unit='dataset'))}")
noisy = classic.query("noise > 0 and reading == 'standard'")
out_of_bag_gains = compute_gains(noisy, "out_of_bag", unit="dataset")
phrases.append(f"gains {format_interval(out_of_bag_gains)}")

# The vote against the average member. Each data set has the same weight.
setting = contrasts.query("part == 'setting'").eval("combining = member - vote")
combining = setting.pivot_table("combining", "dataset", ["reading", "method"]).mean()
tanh_gain = min(combining["standard", "ics"], combining["standard", "nothing"])
phrases.append(f"gains {tanh_gain:.1f} points over the average member")
phrases.append(f"{combining['linear_output', 'ics']:.1f} if it is linear")

# The law of 1/N, for networks that share a training set.
line_groups = read_table("line_groups")
added_error = line_groups.query("family == 'shared'").groupby("n").added_error.mean()
n_members = added_error.index.max()
predicted_error = added_error[1] / n_members
phrases.append(f"added error is {added_error[n_members] / predicted_error:.0f} times")

path = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "README.md"
text = " ".join(read_bytes(path).decode(errors="replace").split())
for phrase in phrases:
    print("agrees " if phrase in text else "DIFFERS", phrase)
if not all(phrase in text for phrase in phrases):
    sys.exit(f"{path} does not say what the published rows give.")
