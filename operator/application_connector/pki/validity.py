"""The period in which a certificate or a revocation list is valid."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Self

from cryptography import x509

from application_connector.kube.objects import timestamp

# An issuer's clock may be ahead of ours.
CLOCK_SKEW = timedelta(minutes=5)
# Getting a new certificate into somebody else's system takes weeks.
_USUAL_NOTICE = timedelta(days=30)


@dataclass(frozen=True)
class Validity:
    not_before: datetime
    not_after: datetime
    notice: timedelta = _USUAL_NOTICE
    """How long before it expires to warn, unless a tenth of its lifetime is shorter."""

    @classmethod
    def of(cls, certificate: x509.Certificate, notice: timedelta = _USUAL_NOTICE) -> Self:
        return cls(certificate.not_valid_before_utc, certificate.not_valid_after_utc, notice)

    @cached_property
    def end(self) -> str:
        return timestamp(self.not_after)

    @cached_property
    def warn_at(self) -> datetime:
        return self.not_after - min(self.notice, (self.not_after - self.not_before) / 10)
