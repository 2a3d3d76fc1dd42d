"""Reads a list of PEM certificates as TLS libraries do."""

import ssl


def is_readable(certificates: bytes) -> bool:
    """OpenSSL decides, since `cryptography` passes over a last certificate that was cut off."""
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(
            cadata=certificates.decode("ascii", "ignore")
        )
    except (ssl.SSLError, ValueError):
        return False
    return True
