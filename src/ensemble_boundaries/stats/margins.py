"""Margins from the config. A margin is the largest effect that is negligible."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..utils.errors import InputError

MarginSetting = float | Mapping[str, float]
"""One margin for all of a claim's tests, or a margin per kind of test."""


@dataclass(frozen=True)
class Margin:
    """One claim's entry in the config section `margins`.

    Attributes
    ----------
    claim : str
        Full code of the claim, such as "W4a".
    setting : float or mapping of str to float
        One margin, or a margin per kind of test, in the claim's unit.
    """

    claim: str
    setting: MarginSetting

    @property
    def value(self) -> float:
        """The single margin of a claim. Raises `InputError` for a mapping."""
        if isinstance(self.setting, Mapping):
            raise InputError(
                f"margins.{self.claim} must be one number, got the mapping "
                f"{dict(self.setting)}."
            )
        return self.setting

    def get_value_for(self, kind: str) -> float:
        """Return the margin for one kind of test.

        Parameters
        ----------
        kind : str
            Key under the claim's entry, such as a data set's name. Ignored if the entry
            is one number.

        Returns
        -------
        float
            The margin, in the claim's unit.

        Raises
        ------
        InputError
            If the entry is a mapping without the key `kind`.
        """
        if not isinstance(self.setting, Mapping):
            return self.setting
        if kind not in self.setting:
            raise InputError(
                f"margins.{self.claim}.{kind} is missing from {dict(self.setting)}. "
                f"Add it, or set margins.{self.claim} to one number."
            )
        return self.setting[kind]


@dataclass(frozen=True)
class Margins:
    """The config section `margins`.

    Attributes
    ----------
    settings : mapping of str to MarginSetting
        Entries keyed by the claim's full code.
    """

    settings: Mapping[str, MarginSetting]

    def get_margin(self, claim: str) -> Margin:
        """Return one claim's margin.

        Parameters
        ----------
        claim : str
            Full code of the claim, such as "W4a".

        Returns
        -------
        Margin
            The claim's entry.

        Raises
        ------
        InputError
            If the config has no entry for `claim`.
        """
        if claim not in self.settings:
            raise InputError(
                f"{claim} has no margin. Add one to `margins` in config/config.yaml."
            )
        return Margin(claim, self.settings[claim])
