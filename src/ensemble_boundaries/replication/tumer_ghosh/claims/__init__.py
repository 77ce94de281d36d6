"""Stage 3: the registry of Tumer and Ghosh's claims.

Any module in this package can register a claim, as a function of an `Evidence` and a
`Margin`. Findings with the basis "assumptions" come from simulations of the paper's
assumptions. Findings with the default basis, "networks", come from trained networks.
"""

from ....stats.claims import ClaimRegistry

TUMER_GHOSH = ClaimRegistry("T")
TUMER_GHOSH.import_claim_modules(__name__)
