"""Till receipts of imaginary shops, with a box and a transcription for each field."""

from goldseed.synth.receipts.tills import TRANSCRIPTION, receipts

__all__ = ["TRANSCRIPTION", "receipts"]
