"""Telling host names from file names and from sentences that run together."""

import functools

_GENERIC = """com org net edu gov mil int info biz name pro aero coop museum mobi jobs travel asia cat
    app dev blog xyz online site tech page cloud academy science studio"""
GENERIC_DOMAINS = frozenset(_GENERIC.split())
_FILE_TYPES = "png jpg jpeg gif svg webp avif bmp ico tif tiff css js pdf html htm php asp txt doc mp3 mp4"
FILE_TYPES = frozenset(_FILE_TYPES.split())


@functools.cache
def top_level_domains() -> frozenset[str]:
    """The common generic domains and all country codes."""
    from phonenumbers import SUPPORTED_REGIONS

    return GENERIC_DOMAINS | {region.lower() for region in SUPPORTED_REGIONS} | {"uk", "eu", "su", "yu"}
