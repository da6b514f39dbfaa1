"""Readers for corpora of interviews: DAIC-WOZ, and the plain interview folder."""

from affectlib.datasets.interviews.loading import holds_interviews, load_interviews

__all__ = ["holds_interviews", "load_interviews"]
