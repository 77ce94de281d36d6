"""Error forecasts and label diagnostics for any ensemble, from held-out outputs."""

from .api import diagnose, diagnose_model, outputs_of
from .diagnosis import Diagnosis
