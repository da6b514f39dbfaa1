"""Label new recordings, and say what the labels are worth."""

from affectlib.prediction.bands import WithBands, band_margin

__all__ = ["WithBands", "band_margin"]
