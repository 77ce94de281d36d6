"""Windeatt's claims, and the tables that hold verdicts on them.

Any module in this package can register a claim with `WINDEATT.register_claim`. The
decorated function takes an `Evidence` and a `Margin`, and yields findings.

A "control" is the paired chain with k = ∞, which excludes no patterns. A "gain" is the
control's test error minus that of the chain with a finite k, in percentage points.
"""

from ....stats.claims import ClaimRegistry

WINDEATT = ClaimRegistry("W")
WINDEATT.import_claim_modules(__name__)
