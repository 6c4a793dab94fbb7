"""Puts one of the tests' libraries into a program that knows nothing of it."""

import os


def preloaded(build, library):
    """The variables that load it first, even before AddressSanitizer's library."""
    return {
        "LD_PRELOAD": f"{build}/tests/{library} {os.environ.get('LD_PRELOAD', '')}",
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
    }
